import { cancellationSignal } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import { type Json, jsonBytes } from '../../contracts/rules/json';
import { readPages } from '../../contracts/rules/page';
import { formatBytes, MAX, PROGRAM } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import type { Call } from '../../contracts/wire/conversation';
import type { Outcome } from '../../contracts/wire/outcome';
import { RUN_PROGRAM } from '../../contracts/wire/plan';
import type { ProgramEntry, ProgramInput } from '../../contracts/wire/program';
import type { Blobs } from '../../temporal/blobs';
import { runInSandbox, TOO_MUCH_OUTPUT } from '../../tools/program/sandbox';
import type { SandboxJob, SandboxState } from '../../tools/program/thread';
import { toContent } from '../../tools/result/content';
import { screenFailure, screenResult } from '../../tools/result/screen';
import { parseArguments } from '../../util/parse-arguments';
import { type Activity, currentRun } from '../runtime/deployment';
import { queryRun } from '../runtime/query-run';
import { serverTime } from '../runtime/supervise';
import { boundsFor } from './attempt';
import { wholeResult } from './recover';

const NOTICES = 20;

/** The logs of the programs that this worker has run lately, by their calls' idempotency keys. */
const logs = new LRUCache<string, ProgramEntry[]>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: (log) => JSON.stringify(log).length,
});

/** Runs a program up to the first calls that have no outcomes yet, or to its end. */
export const program: Activity<'agent:program'> = async (deployment, input) => {
  const { idempotencyKey } = input;
  const [{ code, at }, ...outcomes] = (await logOf(input)) as [Extract<ProgramEntry, { code: string }>, ...Answered[]];
  const bounds = boundsFor(deployment, input, { tool: RUN_PROGRAM, args: { code } });
  const batches = await toBatches(outcomes, deployment.blobs);
  if (!batches)
    return {
      fault: {
        message: `The results of a program's calls can be at most ${formatBytes(PROGRAM.resultBytes)} together. Ask for less.`,
      },
    };
  const seed = Number.parseInt(idempotencyKey.slice(0, 8), 16) | 0;
  const state = await runInSandbox({ code, seed, at, batches }, cancellationSignal());
  const { json, fault, calls } = state;

  const isTooLarge = Buffer.byteLength(json ?? '') > PROGRAM.outputBytes || jsonBytes(calls) > PROGRAM.outputBytes;
  // A call that the program did not await is still made.
  if (calls.length && !fault && !isTooLarge)
    return { calls: calls.map(toCall), at: serverTime(), line: lineIn(state.lastCall) };
  const logged = [...notices(outcomes, state), clip(state.logs, PROGRAM.logChars)].join('\n').trimEnd();
  logs.delete(idempotencyKey);
  if (json !== undefined && !fault && !isTooLarge) {
    const result: Json = JSON.parse(json);
    return {
      outcome: await screenResult(
        RUN_PROGRAM,
        'applied',
        toContent(logged ? { result, logs: logged } : result),
        bounds,
      ),
    };
  }
  const message = clip(
    isTooLarge ? TOO_MUCH_OUTPUT : (fault?.message ?? 'The program waits for a promise that nothing will settle.'),
    MAX.errorChars,
  );
  const line = lineIn(fault?.stack);
  const screened = await screenFailure(message, logged || undefined, bounds);
  return { fault: screened ? { message: screened.message, line } : { message, line, logs: logged } };
};

type Answered = Extract<ProgramEntry, { outcome: Outcome }>;

const lineIn = (stack = ''): number | undefined => Number(/\bprogram:(\d+)/.exec(stack)?.[1]) || undefined;

/** What the model must know of the calls, and the program cannot tell it. */
function notices(outcomes: Answered[], { unheard = [] }: SandboxState): string[] {
  const all = unheard.map(({ tool, error }) => `A call to ${tool} that the program did not await failed: ${error}`);
  for (const { tool, outcome } of outcomes) {
    const { by, arguments: args } = outcome.changed ?? {};
    if (by)
      all.push(
        `${by === 'repair' ? 'A repair' : 'An approver'} changed the arguments of a call to ${tool} to ${JSON.stringify(args)}`,
      );
  }
  const more = all.length > NOTICES ? [`There were ${all.length - NOTICES} more such calls.`] : [];
  return [...all.slice(0, NOTICES).map((notice) => clip(notice, 500)), ...more];
}

async function logOf({ idempotencyKey: key, length, fresh = [] }: ProgramInput): Promise<ProgramEntry[]> {
  const needed = length - fresh.length;
  const known = logs.get(key)?.slice(0, needed) ?? [];
  const read = (from: number) => queryRun(currentRun(), 'program', { key, from });
  const missing = known.length < needed ? await readPages(read, known.length) : [];
  const log = [...[...known, ...missing].slice(0, needed), ...fresh];
  if (log.length < length) throw new Error('The run has moved on since this attempt began.');
  logs.set(key, log);
  return log;
}

/** A program gets the whole of a result of which the model would see only the start. `undefined` past the limit. */
async function toBatches(outcomes: Answered[], blobs: Blobs): Promise<SandboxJob['batches'] | undefined> {
  const batches: SandboxJob['batches'] = [];
  let answers: string[] = [];
  let chars = 0;
  for (const { tool, outcome, at, last } of outcomes) {
    const answer = JSON.stringify({ tool, error: outcome.error, result: await wholeResult(outcome, blobs) });
    chars += answer.length;
    if (chars > PROGRAM.resultBytes) return undefined;
    answers.push(answer);
    if (!last) continue;
    batches.push({ at, json: `[${answers.join()}]` });
    answers = [];
  }
  return batches;
}

/** The workflow gives it its id. */
function toCall({ tool, json }: SandboxState['calls'][number]): Call {
  return { type: 'call', id: '', name: clip(tool, 200), ...parseArguments(json, true) };
}
