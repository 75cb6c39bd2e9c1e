// On the root: the waits that a tool asks for, which are questions, events and sleeps.

import { type Json, jsonBytes } from '../../contracts/rules/json';
import { PREVIEW_CHARS } from '../../contracts/rules/record';
import { clip } from '../../contracts/rules/text';
import type { AcceptInput } from '../../contracts/wire/activities';
import type { Outcome } from '../../contracts/wire/outcome';
import type { Unread } from '../../contracts/wire/state';
import type { OpenWait, WaitRequest } from '../../contracts/wire/wait';
import { guardText } from '../guardrails/guard';
import type { Run } from '../run/run';
import { performOnSomeWorker, readFailure } from '../temporal/activity';
import { announcer } from './announce';
import { type Reading, waitTimes } from './waits';

/** From a sub-agent this is a signal. */
export interface CallWait {
  id: string;
  call: string;
  request: WaitRequest;
  /** How what arrives becomes the call's result. */
  accept: AcceptInput;
  taskQueue?: string;
}

/** What can end such a wait: an answer, a message, a delivery, or a message that the call's own run will read. */
export type Sent =
  { text: string; by?: string } | { message: Unread } | { value: Json; wasHeld: boolean } | { interrupted: true };

export type WaitEnd = { how: 'expired' } | { how: 'answered' | 'delivered' | 'woken'; outcome: Outcome };

type Taken = WaitEnd & { by?: string; message?: Unread };

export async function awaitCall(run: Run, wait: CallWait, from: string): Promise<WaitEnd> {
  const { id, request, accept } = wait;
  const { agent, name: tool, input } = accept;
  const { kind, timeout: ms } = request;
  const name = request.kind === 'event' ? request.name : undefined;
  const shown = { id, run: run.id, agent, tool, input, ...waitTimes(ms), kind, name };
  const preview = clip(JSON.stringify(input), PREVIEW_CHARS);
  const call = from === run.id ? wait.call : undefined;
  run.journal.record({ type: 'wait', kind, id, agent, tool, input: preview, call, name, deadline: shown.deadline });
  const end = await run.waits.wait<Taken, Sent>({
    shown,
    from,
    timeout: ms === undefined ? undefined : { ms, summary: `Turn ${run.turns.count}: ${tool} waits` },
    expired: { how: 'expired' },
    announce: announcer(run, shown),
    onOpen() {
      if (name) void run.deliveries.offerHeld(id, name);
      // It would otherwise lie unread until the sleep is over.
      if (kind === 'sleep' && from === run.id && run.inbox.unread.length) interrupt(run, id);
    },
    read: (sent) => ('interrupted' in sent ? interrupted(shown) : read(run, wait, sent).catch(unchecked)),
    onAnswer({ how, by, message }) {
      run.journal.record({ type: 'resume', id, tool, how, by: by && clip(by, 200) });
      if (name && how === 'delivered') run.deliveries.noteTaken(name);
      if (message) run.inbox.takeAsAnswer(message, run.journal.seq);
    },
  });
  return end.how === 'expired' ? end : { how: end.how, outcome: end.outcome };
}

/** A message wakes every sleep, and is the answer to the oldest question. */
export function hearMessage(run: Run, message: Unread): void {
  if (run.origin.parent) return void run.root.tell('interrupt', null).catch(() => undefined);
  const waits = run.waits.list();
  for (const { id, kind } of waits) if (kind === 'sleep') interrupt(run, id);
  void answerWith(run, message);
}

/** Ends a sleep or a question at once, since the run that waits has a message to read. */
export function interrupt({ waits }: Run, id: string): void {
  void waits.answer(id, { interrupted: true } satisfies Sent);
}

async function answerWith(run: Run, message: Unread): Promise<void> {
  for (const { id, kind } of run.waits.list()) {
    if (kind !== 'question' || !run.inbox.unread.includes(message)) continue;
    if ((await run.waits.answer(id, { message } satisfies Sent)).accepted) return;
  }
}

function interrupted({ kind, requestedAt }: OpenWait): Reading<Taken> {
  const note = 'A message arrived, which follows.';
  const slept_seconds = Math.round((Date.now() - Date.parse(requestedAt)) / 1000);
  const result: Json = kind === 'sleep' ? { slept_seconds, woken_early: note } : { answer: note };
  return { answer: { how: 'woken', outcome: { result } } };
}

function unchecked(error: unknown): Reading<Taken> {
  return { accepted: false, reason: `It could not be checked, so send it again. ${readFailure(error).message}` };
}

async function read(run: Run, wait: CallWait, sent: Exclude<Sent, { interrupted: true }>): Promise<Reading<Taken>> {
  if ('value' in sent) return readDelivery(run, wait, sent);
  const { message, by } = sent as Partial<{ message: Unread; by: string }>;
  let text = 'text' in sent ? sent.text : sent.message.text;
  const choices = wait.request.kind === 'question' ? wait.request.choices : undefined;
  const plain = (words: string): string => words.trim().toLowerCase();
  const choice = choices?.find((each) => each === text) ?? choices?.find((each) => plain(each) === plain(text));
  // Someone who writes a message has no list to pick from, and the model can ask again.
  if (choices && !choice && !message)
    return { accepted: false, reason: `The answer must be one of: ${clip(JSON.stringify(choices), 1000)}.` };
  if (run.plan.guardrails?.includes('message')) {
    const found = await guardText(run, 'message', text);
    if (found && found.verdict !== 'replace') {
      if (message) run.inbox.remove(message, run.journal.seq);
      return { accepted: false, reason: `A guardrail refused the answer. ${found.reason}` };
    }
    text = found?.text ?? text;
  }
  const result = { answer: choice ?? text };
  const isPlain = !wait.accept.guards && jsonBytes(result) <= wait.accept.inlineBytes;
  return { answer: { how: 'answered', outcome: isPlain ? { result } : await accept(run, wait, result), by, message } };
}

async function readDelivery(
  run: Run,
  wait: CallWait,
  { value, wasHeld }: Extract<Sent, { value: Json }>,
): Promise<Reading<Taken>> {
  const outcome = await accept(run, wait, value);
  if (outcome.error?.error !== 'OUTPUT_SCHEMA_VIOLATION') return { answer: { how: 'delivered', outcome } };
  const { id, request, accept: call } = wait;
  const fieldErrors = outcome.error.field_errors ?? [];
  const reason = fieldErrors.map(({ field, issue }) => `${field}: ${issue}`).join('; ');
  if (wasHeld && 'name' in request)
    run.journal.record({ type: 'misfit', id, tool: call.name, name: request.name, reason });
  return { accepted: false, reason: `The delivery does not fit the output of ${call.name}.`, fieldErrors };
}

function accept(run: Run, { accept: call, taskQueue }: CallWait, value: Json): Promise<Outcome> {
  const { unavailableAfter } = run.plan;
  const options = { summary: `Check the result of ${call.name}`, taskQueue };
  const patience = { scheduleToStartTimeout: taskQueue ? unavailableAfter : undefined };
  return performOnSomeWorker('agent:accept', { ...call, value }, { ...options, ...patience }, unavailableAfter);
}
