import { callsIn } from '../../contracts/wire/conversation';
import type { Entry, ForkMode } from '../../contracts/wire/state';
import type { AnyPart } from './part';
import type { Run } from './run';
import { standInEntries } from './stand-in';

export function catalog(run: Run): Entry[] {
  return toEntries(run, (part) => (part === run.pinned || part === run.tools ? part.save() : []));
}

/** All that the next execution needs. */
export function snapshot(run: Run): Entry[] {
  return toEntries(run, (part) => part.save());
}

/** The state of a new run that keeps the turns up to `turn`, or the reason why there can be none. */
export function forkSnapshot(run: Run, turn: number, mode?: ForkMode): Entry[] | string {
  const { count, compactedThrough } = run.turns;
  if (!Number.isInteger(turn) || turn < 0 || turn > count) return `Run ${run.id} has turns 0 to ${count}, not ${turn}.`;
  if (turn < compactedThrough)
    return `Turn ${turn} of run ${run.id} was compacted into a summary and cannot be rebuilt. Fork at turn ${compactedThrough} or later.`;
  const last = run.conversation.throughTurn(turn).at(-1);
  if (last?.role === 'assistant' && callsIn(last.content).length)
    return `The calls of turn ${turn} have no outcomes yet. Fork at an earlier turn, or wait for them.`;
  const entries = toEntries(run, (part) => part.fork(turn, mode));
  return mode ? [...entries, ...standInEntries(run, turn, mode)] : entries;
}

/** Changes when the entries of a fork's snapshot no longer begin as they did. */
export function stampOf({ conversation, turns, plan }: Run, turn: number): string {
  return [plan.digest, turns.compactedThrough, conversation.replacements, conversation.fork(turn).length].join();
}

/** Gives each entry to the parts that it belongs to. */
export function restore(run: Run, entries: Entry[]): void {
  for (const [key, saved] of entries.flatMap(Object.entries)) {
    const owners = run.parts.filter((part) => part.key === key);
    if (!owners.length) throw laterRelease();
    for (const part of owners) part.load(saved);
  }
}

/** A plain error holds the run, unharmed, until a worker of a later release takes it. */
export const laterRelease = (): Error => new Error('This run was stored by a later release of Perdure.');

function toEntries(run: Run, valuesOf: (part: AnyPart) => unknown[]): Entry[] {
  const entries: object[] = [];
  let state: object | undefined;
  for (const part of run.parts)
    for (const value of valuesOf(part)) {
      if (part.key !== 'state') entries.push({ [part.key]: value });
      else if (state) Object.assign(state, value);
      else {
        state = { format: formatOf(run), ...(value as object) };
        entries.push({ state });
      }
    }
  return entries as Entry[];
}

/** An execution of revision 1 can be sent things that a worker of that revision would drop. */
function formatOf({ revision, orders, sent, deliveries, inbox }: Run): number {
  if (revision > 1) return revision;
  const hasNewParts = [orders, sent, deliveries].some((part) => part.save().length);
  return hasNewParts || inbox.save().some((message) => typeof message !== 'string') ? 2 : 1;
}
