// What `openai()` assumes of a model, from its id and its address.
import type { JsonObject } from '../../contracts/rules/json';
import { type Listing, listingOf } from '../listings';

export const OPENAI_ADDRESS = 'https://api.openai.com/v1';

const OPENAI_OWN_ID = /^(ft:)?(gpt-\d|chatgpt-|o\d)/;
/** Nobody runs these at home, so an address of one's own is a gateway to them. A `:tag` is Ollama's. */
const HOSTED_ID =
  /^([\w-]+\/)?(claude-|gemini-|grok-|gpt-\d|kimi-|deepseek-(chat|reasoner|v[4-9])|mistral-(large|medium)-)[^:]*$/;
const PRIVATE_HOST =
  /^([^.]+|.*\.(local(host)?|internal|lan|svc)|(0|10|127|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+)+)$/;
/** Request fields that only Chat Completions has. */
const CHAT_FIELD =
  /^(audio|(frequency|presence)_penalty|logit_bias|logprobs|modalities|prediction|reasoning_effort|response_format|seed|stop|store|stream_options|tool_choice|verbosity|web_search_options)$/;

const hostOf = (address: string): string => (URL.canParse(address) ? new URL(address).hostname : '');
const isOpenAI = (address: string): boolean => /(^|\.)api\.openai\.com$/.test(hostOf(address));

/** Responses for OpenAI's own host, unless the options were written for Chat Completions. */
export function defaultApi(
  address: string,
  options: { maxTokensField?: string; extra?: JsonObject },
): 'chat' | 'responses' {
  const isForChat = options.maxTokensField || Object.keys(options.extra ?? {}).some((field) => CHAT_FIELD.test(field));
  return isOpenAI(address) && !isForChat ? 'responses' : 'chat';
}

/** OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores its successor. */
export function defaultTokensField(id: string, address: string): 'max_tokens' | 'max_completion_tokens' {
  return !isOpenAI(address) && !OPENAI_OWN_ID.test(id) ? 'max_tokens' : 'max_completion_tokens';
}

export function defaultSizes(id: string, address: string): Listing & { contextWindow: number; maxTokens: number } {
  const isHostedModel = OPENAI_OWN_ID.test(id) || HOSTED_ID.test(id);
  if (!isHostedModel && PRIVATE_HOST.test(hostOf(address))) return { contextWindow: 32_768, maxTokens: 4096 };
  const atSeller = listingOf(id, { providerApiUrl: address });
  const atMaker = isHostedModel ? listingOf(id.replace(/^[\w-]+\//, '')) : {};
  const contextWindow = atSeller.contextWindow ?? atMaker.contextWindow ?? 128_000;
  return {
    price: atSeller.price ?? atMaker.price,
    contextWindow,
    maxTokens: contextWindow > 200_000 ? 32_000 : 16_384,
  };
}
