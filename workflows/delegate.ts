import { isCancellation, TemporalFailure } from '@temporalio/workflow';
import type { Attempted } from '../contracts/attempts';
import { cancelled, notRun, subAgentFailed } from '../contracts/errors';
import type { Json } from '../contracts/json';
import { runSummary } from '../contracts/markdown';
import type { Outcome } from '../contracts/outcome';
import type { Delegation, Limits } from '../contracts/plan';
import type { RunMemo, RunOutput } from '../contracts/state';
import { clip } from '../contracts/text';
import { addUsage, remaining } from './budget';
import type { Run } from './run';
import { runChild } from './run-child';
import { type ReadyStep, refusal } from './step';

/** Answers a call with a run of another agent, as a child workflow. `siblings` counts those that the turn starts. */
export async function delegate(
  run: Run,
  step: ReadyStep,
  { agent, budgetShare }: Delegation,
  siblings: number,
): Promise<Attempted> {
  const { plan, state } = run;
  const { name } = step.tool;
  const depthLeft = (state.parent?.depthLeft ?? plan.maxDepth) - 1;
  if (depthLeft < 0)
    return refusal(notRun(name, 'Sub-agents are nested as deep as they may be. Do this task yourself.'));
  const limits = shareOf(run, budgetShare / siblings);
  if (Object.values(limits).some((left) => left <= 0))
    return refusal(notRun(name, 'The run has no budget left to share.'));

  const id = `${run.id}/${state.turns}.${step.index + 1}`;
  const task = String(step.input.task);
  const root = state.parent?.root ?? run.id;
  const inlineBytes = Math.min(step.room, plan.inlineBytes);
  const compensates = Boolean(plan.compensate || state.parent?.compensates);
  const parent = { root, depthLeft, inlineBytes, compensates, trace: run.scope.trace };
  const result = await runChild(
    { agent, task, context: state.context, limits, parent },
    {
      workflowId: id,
      taskQueue: step.tool.policy.taskQueue,
      memo: { agent, status: 'running', task: clip(task, 200), root } satisfies RunMemo,
      staticSummary: plan.features.encrypted ? undefined : runSummary(task),
    },
  ).catch(noResult);
  await run.root.tell('forget', { run: id });
  if (result) addUsage(run, result.usage);
  return { outcome: toOutcome(run, name, result), attempts: 1 };
}

/** Time passes for all at once, and a sub-agent counts its own turns. The rest is divided. */
function shareOf(run: Run, share: number): Partial<Limits> {
  const { turns: _, time, ...divided } = remaining(run);
  const shares = Object.entries(divided).map(([name, left]) => [
    name,
    name === 'dollars' ? left * share : Math.ceil(left * share),
  ]);
  return { ...Object.fromEntries(shares), ...(time !== undefined && { time }) };
}

/** A run that was terminated, or never started, has no result. */
function noResult(error: unknown): undefined {
  if (error instanceof TemporalFailure || isCancellation(error)) return undefined;
  throw error;
}

function toOutcome(run: Run, tool: string, result: RunOutput | undefined): Outcome {
  if (result?.status === 'completed')
    return result.outcome ?? { result: result.output === undefined ? result.text : result.output };
  const effect = result && !result.usage.toolCalls ? 'none' : 'unknown';
  if (run.cancelled) return { error: cancelled(tool, effect) };
  if (!result) return { error: subAgentFailed(tool, effect, 'Its run was terminated.') };
  const { status, text, reason = status, compensation } = result;
  const undone = compensation && { undone: compensation.undone.length, not_undone: compensation.notUndone.length };
  const details: Json = { status, last_words: clip(text, 1000), ...undone };
  return { error: subAgentFailed(tool, effect, reason, details) };
}
