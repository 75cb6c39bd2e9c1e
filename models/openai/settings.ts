import type { JsonObject } from '../../contracts/rules/json';

export const OPENAI = 'openai';

/** What a plan pins of an `openai()` model. */
export interface OpenAISettings {
  /** Plans of format 1 lack it, and use Chat Completions. */
  api?: 'chat' | 'responses';
  maxTokensField?: 'max_tokens' | 'max_completion_tokens';
  effort?: string;
  extra?: JsonObject;
}

/** Many servers speak these APIs, and one refuses the fields of another, so native data goes back to its model alone. */
export function nativeOwner(id: string, api: OpenAISettings['api']): string {
  return api === 'responses' ? `${OPENAI}-responses:${id}` : `${OPENAI}:${id}`;
}
