// Puts together the calls of a Chat Completions stream. Servers leave out ids or indexes, put every call at index 0,
// move one call to another index, repeat its name in each part, or send its arguments again whole.

import { canonicalJson, type Json } from '../../contracts/rules/json';
import { parseArguments } from '../../util/parse-arguments';
import type { Watchers } from '../model';

export interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: Json };
  /** Where Gemini puts the signature that it wants back with the call. */
  extra_content?: Json;
}

export interface DraftCall {
  index: CallDelta['index'];
  id: string;
  name: string;
  json: string;
  extra?: Json;
}

export function addToCall(calls: DraftCall[], delta: CallDelta, onArguments?: Watchers['onArguments']): void {
  const { index, id, extra_content } = delta;
  const { name, arguments: given } = delta.function ?? {};
  // llama.cpp has sent arguments as an object.
  const more = typeof given === 'string' ? given : given == null ? '' : JSON.stringify(given);
  const sameId = calls.findLast((known) => id && known.id === id);
  let call =
    index == null
      ? (sameId ?? calls.at(-1))
      : (calls.findLast((known) => known.index === index) ?? (sameId && !whole(sameId.json) ? sameId : undefined));
  if (!call || beginsAnother(call, delta, more)) {
    call = { index, id: '', name: '', json: '' };
    calls.push(call);
  }
  call.index = index ?? call.index;
  call.id ||= id ?? '';
  call.name ||= name ?? '';
  if (!repeats(call, more)) {
    call.json += more;
    if (call.id) onArguments?.(call, more);
  }
  call.extra ??= extra_content;
}

function beginsAnother(known: DraftCall, { id, function: part }: CallDelta, more: string): boolean {
  if (!part?.name || !known.name) return false;
  if (part.name !== known.name || (id && known.id && id !== known.id)) return true;
  // With no id to say otherwise, the same arguments twice are two calls.
  return Boolean(more && whole(known.json) && !(known.id && repeats(known, more)));
}

function repeats({ json }: DraftCall, more: string): boolean {
  const sent = whole(more);
  return sent !== undefined && sent === whole(json);
}

/** Complete arguments, in one spelling. */
function whole(json: string): string | undefined {
  if (!/\}"?\s*$/.test(json)) return undefined;
  const { input, malformed } = parseArguments(json, true);
  return malformed ? undefined : canonicalJson(input);
}
