import { ApplicationFailure } from '@temporalio/workflow';
import { jsonBytes } from '../contracts/json';
import { RUN_FAILED } from '../contracts/names';
import type { Outcome } from '../contracts/outcome';
import { MAX } from '../contracts/sizes';
import type { RunOutput } from '../contracts/state';
import { clip } from '../contracts/text';
import { optional, perform, readFailure } from './activity';
import { answerText } from './answer';
import { compensate } from './compensate';
import { Ending } from './ending';
import type { Run } from './run';

/** The ending that a thrown value stands for. With none, it is a cancel. */
export function toEnding(thrown: unknown = new Ending('cancelled')): Ending {
  if (thrown instanceof Ending) return thrown;
  const { type, message } = readFailure(thrown);
  return type === 'Cancelled' ? new Ending('cancelled') : new Ending('failed', message);
}

/** Does what an ending owes, and builds the result. */
export async function conclude(run: Run, { status, reason, result: given }: Ending): Promise<RunOutput> {
  const { state } = run;
  const { text = answerText(run), output, limit } = given;
  // What a completed run did stands, even if a follow-up fails.
  if (status === 'completed') run.ledger.seal();
  const compensation =
    run.plan.compensate && (status === 'failed' || status === 'cancelled') ? await compensate(run) : undefined;
  if (state.trace) await endTrace(run, state.trace, status);

  const result: RunOutput = {
    id: run.id,
    status,
    // The text only repeats the output, so it is the one to give way.
    text: jsonBytes([text, output]) > MAX.answerBytes ? clip(text, 50_000) : text,
    output,
    reason: status === 'cancelled' ? 'The run was cancelled.' : reason && clip(reason, 2 * MAX.errorChars),
    limit,
    turns: state.turns,
    usage: state.usage,
    compensation,
  };
  return state.parent ? forCaller(run, result, state.parent.inlineBytes) : result;
}

/** A sub-agent bounds its own answer, so that many large ones cannot overflow the caller's history. */
async function forCaller(run: Run, result: RunOutput, inlineBytes: number): Promise<RunOutput> {
  const answer = result.output === undefined ? result.text : result.output;
  if (jsonBytes(answer) <= inlineBytes) return result;
  const text = clip(result.text, 1000);
  if (result.status !== 'completed') return { ...result, text };
  const input = { ...run.scope, result: answer, inlineBytes };
  const outcome: Outcome = await perform('agent:store', input, { summary: 'Store the answer' });
  return { ...result, text, output: undefined, outcome };
}

async function endTrace(
  run: Run,
  trace: NonNullable<Run['state']['trace']>,
  status: RunOutput['status'],
): Promise<void> {
  const { startedAt, parentSpanId, ...span } = trace;
  const { provider } = run.plan.models[0];
  const input = { ...run.scope, trace: span, parentSpanId, startedAt, provider, status, usage: run.state.usage };
  await optional(perform('agent:trace', input, { summary: 'Report the trace', retry: { maximumAttempts: 2 } }));
  // A follow-up opens another span in the same trace.
  trace.startedAt = 0;
}

/** Ends the execution. A failure's `message` bypasses any payload codec, so give one only if anyone may read it. */
export function close(result: RunOutput, message = 'The run failed. The details give the reason.'): RunOutput {
  if (result.status !== 'failed') return result;
  const failure = ApplicationFailure.nonRetryable(message, RUN_FAILED, result);
  failure.stack = '';
  throw failure;
}
