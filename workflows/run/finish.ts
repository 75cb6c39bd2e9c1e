import { ApplicationFailure } from '@temporalio/workflow';
import { jsonBytes } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import { resultWithheld } from '../../contracts/rules/wording';
import { RUN_FAILED } from '../../contracts/wire/names';
import type { Outcome } from '../../contracts/wire/outcome';
import type { Parent, RunOutput, RunState } from '../../contracts/wire/state';
import { answerText, hasAnswerGuardrail } from '../model/final-answer';
import { optional, perform, performOnSomeWorker, readFailure } from '../temporal/activity';
import { compensate } from '../tree/compensate';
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
  const { parent } = run.origin;
  const { text = hasAnswerGuardrail(run) ? '' : answerText(run), output, limit } = given;
  // Its approvals go away now, even if a message then revives it.
  if (parent && status === 'cancelled' && run.revision > 1) await run.root.tell('forget', { run: run.id });
  // What a completed run did stands, even if a follow-up fails.
  if (status === 'completed') run.ledger.seal();
  const compensation =
    run.plan.compensate && (status === 'failed' || status === 'cancelled') ? await compensate(run) : undefined;
  if (run.trace.span) await endTrace(run, run.trace.span, status);

  const result: RunOutput = {
    id: run.id,
    status,
    // The text only repeats the output, so it is the one to give way.
    text: jsonBytes([text, output]) > MAX.answerBytes ? clip(text, 50_000) : text,
    output,
    reason: status === 'cancelled' ? 'The run was cancelled.' : reason && clip(reason, 2 * MAX.errorChars),
    limit,
    turns: run.turns.count,
    usage: run.budget.usage,
    compensation,
  };
  return parent ? forCaller(run, result, parent) : result;
}

/** A sub-agent bounds and guards its own answer, so that the caller's history holds no more than its model may read. */
async function forCaller(run: Run, result: RunOutput, { inlineBytes, guarded }: Parent): Promise<RunOutput> {
  const answer = result.output === undefined ? result.text : result.output;
  if (guarded?.result.length) {
    const bare = { ...result, text: '', output: undefined };
    if (result.status !== 'completed') return bare;
    const { agent, tool, result: guards } = guarded;
    const input = { task: clip(run.conversation.task.text, 100_000) };
    const accept = { ...run.toolScope, agent, ...tool, input, inlineBytes, guards, value: answer };
    const options = { summary: 'Guardrail: result' };
    const outcome = await optional(performOnSomeWorker('agent:accept', accept, options, run.plan.unavailableAfter));
    return { ...bare, outcome: outcome ?? { error: resultWithheld(tool.name, 'applied', 'It could not be run.') } };
  }
  if (jsonBytes(answer) <= inlineBytes) return result;
  const text = clip(result.text, 1000);
  if (result.status !== 'completed') return { ...result, text };
  const input = { ...run.scope, result: answer, inlineBytes };
  const outcome: Outcome = await perform('agent:store', input, { summary: 'Store the answer' });
  return { ...result, text, output: undefined, outcome };
}

async function endTrace(run: Run, trace: NonNullable<RunState['trace']>, status: RunOutput['status']): Promise<void> {
  const { startedAt, parentSpanId, ...span } = trace;
  const { provider } = run.plan.models[0];
  const input = { ...run.scope, trace: span, parentSpanId, startedAt, provider, status, usage: run.budget.usage };
  await optional(perform('agent:trace', input, { summary: 'Report the trace', retry: { maximumAttempts: 2 } }));
  // A follow-up opens another span in the same trace.
  run.trace.end();
}

/** Ends the execution. A failure's `message` bypasses any payload codec, so give one only if anyone may read it. */
export function close(result: RunOutput, message = 'The run failed. The details give the reason.'): RunOutput {
  if (result.status !== 'failed') return result;
  const failure = ApplicationFailure.nonRetryable(message, RUN_FAILED, result);
  failure.stack = '';
  throw failure;
}
