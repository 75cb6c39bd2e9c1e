// A result guardrail sees a call's text before any of it is stored.

import type { Json } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import { type Failure, resultWithheld } from '../../contracts/rules/wording';
import { noteOf } from '../../contracts/wire/guardrail';
import type { EffectState, Outcome } from '../../contracts/wire/outcome';
import { type Bounds, boundContent } from './bound';
import { type Content, toContent } from './content';

const textOf = (result: Json): string => (typeof result === 'string' ? result : JSON.stringify(result));

/** A result as an outcome, after any guardrail. JSON that is still JSON after a replacement stays so. */
export async function screenResult(
  tool: string,
  effect: EffectState,
  content: Content,
  bounds: Bounds,
): Promise<Outcome> {
  const found = await bounds.screen?.(textOf(content.result));
  if (!found) return boundContent(content, bounds);
  const guardrail = noteOf(found);
  if (found.verdict !== 'replace') return { error: resultWithheld(tool, effect, found.reason), guardrail };
  const result = typeof content.result === 'string' ? found.text : asJson(found.text);
  return { ...(await boundContent({ ...content, result }, bounds)), guardrail };
}

/** What stands for a failure's message and details, when a guardrail objects to them. */
export async function screenFailure(
  message: string,
  details: unknown,
  bounds: Bounds,
): Promise<Pick<Failure, 'message' | 'guardrail'> | undefined> {
  const found = await bounds.screen?.(
    details === undefined ? message : `${message}\n${textOf(toContent(details).result)}`,
  );
  if (!found) return undefined;
  const text = found.verdict === 'replace' ? found.text : `A guardrail withheld the error. ${found.reason}`;
  return { message: clip(text, MAX.errorChars), guardrail: noteOf(found) };
}

function asJson(text: string): Json {
  try {
    return toContent(JSON.parse(text)).result;
  } catch {
    return text;
  }
}
