import type { ApproveRequest, DenyRequest } from '../wire/run';
import { isJsonObject, jsonBytes, nestsDeeperThan } from './json';
import { formatBytes, MAX } from './sizes';

/** What is wrong with a person's decision, whichever call it is about. */
export function faultInDecision(request: unknown): string | undefined {
  if (!isJsonObject(request) || typeof request.id !== 'string')
    return 'The input must be an object such as {"id": "…"}.';
  const { id, by, reason, input, ...rest } = request as unknown as ApproveRequest & DenyRequest;
  // A misspelt "input" would otherwise approve the very arguments that it meant to replace.
  if (Object.keys(rest).length) return 'A decision takes only "id", "by", "input" and "reason".';
  if ([by, reason].some((text) => text !== undefined && typeof text !== 'string'))
    return '"by" and "reason" must be text.';
  if (input !== undefined && (!isJsonObject(input) || jsonBytes(input) > MAX.changedArgumentsBytes))
    return `"input" must be a JSON object of at most ${formatBytes(MAX.changedArgumentsBytes)}.`;
  return undefined;
}

export function faultInAnswer(request: unknown): string | undefined {
  const { id, text, by = '' } = Object(request) as Record<string, unknown>;
  if (typeof id !== 'string' || typeof by !== 'string') return '"id" and "by" must be text.';
  if (typeof text !== 'string' || !text.trim()) return 'An answer must be text that is not blank.';
  return faultInSize('An answer', request);
}

export function faultInDelivery(event: unknown): string | undefined {
  const { name, value } = Object(event) as Record<string, unknown>;
  if (typeof name !== 'string' || !name.trim() || name.length > MAX.nameChars)
    return `An event's name must be text of 1 to ${MAX.nameChars} characters.`;
  if (value === undefined) return 'A delivery needs a "value", which may be null.';
  if (nestsDeeperThan(value, MAX.depth)) return `A delivery can nest at most ${MAX.depth} levels deep.`;
  return faultInSize('A delivery', event);
}

export function faultInSize(what: string, request: unknown): string | undefined {
  if (jsonBytes(request) <= MAX.decisionBytes) return undefined;
  return `${what} can be at most ${formatBytes(MAX.decisionBytes)}. Shorten it.`;
}
