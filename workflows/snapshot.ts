import { callsIn, type Message } from '../contracts/conversation';
import { noUsage } from '../contracts/run';
import type { Entry, RunState } from '../contracts/state';
import { UNDONE } from './compensate';
import { freshGuards, type Run } from './run';

const REDONE = 'The run went on after that, in turns that you do not see, and may have made them again.';

export function catalog(run: Run): Entry[] {
  return [{ plan: run.plan }, ...[...run.tools.values()].map((tool) => ({ tool }))];
}

/** All that the next execution needs. */
export function snapshot(run: Run): Entry[] {
  const { state, inbox } = run;
  return [
    ...catalog(run),
    { state: { ...state, elapsed: run.elapsed, limits: { ...state.limits, ...inbox.limits } } },
    ...run.conversation.messages.map((message) => ({ message })),
    ...run.ledger.records.filter(({ state }) => state !== 'freed').map((effect) => ({ effect })),
    ...inbox.texts.map((unread) => ({ unread })),
  ];
}

/** The state of a new run that keeps the turns up to `turn`, or the reason why there can be none. */
export function forkSnapshot(run: Run, turn: number): Entry[] | string {
  const { turns, compactedThrough } = run.state;
  const { messages } = run.conversation;
  if (!Number.isInteger(turn) || turn < 0 || turn > turns) return `Run ${run.id} has turns 0 to ${turns}, not ${turn}.`;
  if (turn < compactedThrough)
    return `Turn ${turn} of run ${run.id} was compacted into a summary and cannot be rebuilt. Fork at turn ${compactedThrough} or later.`;

  const kept = throughTurn(messages, turn);
  const last = kept.at(-1);
  if (last?.role === 'assistant' && callsIn(last.content).length)
    return `The calls of turn ${turn} have no outcomes yet. Fork at an earlier turn, or wait for them.`;

  // The kept outcomes say that these calls took effect, which is no longer so.
  const lastReply = messages.findLastIndex((message) => message.role === 'assistant');
  const undone = messages.flatMap((message, index) => {
    if (index < kept.length || message.role !== 'user' || !message.note || !message.text.startsWith(UNDONE)) return [];
    return index < lastReply ? { ...message, text: `${message.text} ${REDONE}` } : message;
  });
  const stillPaused = turn === turns ? run.state.paused : messages[kept.length]?.role === 'assistant';

  const state: RunState = {
    ...run.state,
    parent: undefined,
    execution: undefined,
    trace: undefined,
    turns: turn,
    usage: noUsage(),
    elapsed: 0,
    seq: 0,
    tokens: 0,
    paused: last?.role === 'assistant' && stillPaused && !undone.length,
    guards: freshGuards(),
  };
  // Later effects happened too, so every key stays taken. The fork did not cause them and never undoes them.
  // Freed records stay in the list, so that its pages do not shift while the source runs on.
  const effects = run.ledger.records.map((effect) => ({ effect: { ...effect, open: false } }));
  return [...catalog(run), { state }, ...[...kept, ...undone].map((message) => ({ message })), ...effects];
}

/** The messages up to a turn's outcomes, without what a person said after them. */
function throughTurn(messages: readonly Message[], turn: number): Message[] {
  const next = messages.findIndex((message) => message.role === 'assistant' && message.turn > turn);
  const kept = messages.slice(0, next < 0 ? undefined : next);
  const end = kept.findLastIndex((message) => message.role !== 'user' || message.note);
  return kept.slice(0, Math.max(end, 0) + 1);
}
