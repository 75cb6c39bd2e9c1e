import { isCancellation, TemporalFailure } from '@temporalio/workflow';
import type { Attempted } from '../../../contracts/rules/attempts';
import type { Json } from '../../../contracts/rules/json';
import { clip } from '../../../contracts/rules/text';
import { cancelled, notRun, subAgentFailed } from '../../../contracts/rules/wording';
import type { Outcome } from '../../../contracts/wire/outcome';
import type { Delegation, Limits } from '../../../contracts/wire/plan';
import type { RunMemo, RunOutput } from '../../../contracts/wire/state';
import { toRunInput } from '../../../contracts/wire/state';
import { runSummary } from '../../../util/markdown';
import type { Run } from '../../run/run';
import { runChild } from '../../temporal/child';
import { type ReadyCall, refusal } from '../tool-call';

/** Answers a call with a run of another agent, as a child workflow. */
export async function delegate(run: Run, call: ReadyCall): Promise<Attempted> {
  const { agent, budgetShare } = call.tool.delegate as Delegation;
  const siblings = call.turn.ready.filter(({ tool }) => tool.delegate).length;
  const { plan, origin } = run;
  const { name } = call.tool;
  const depthLeft = (origin.parent?.depthLeft ?? plan.maxDepth) - 1;
  if (depthLeft < 0)
    return refusal(notRun(name, 'Sub-agents are nested as deep as they may be. Do this task yourself.'));
  const limits = shareOf(run, budgetShare / siblings);
  if (Object.values(limits).some((left) => left <= 0))
    return refusal(notRun(name, 'The run has no budget left to share.'));

  const id = `${run.id}/${run.turns.count}.${call.place + 1}`;
  const task = String(call.input.task);
  const root = origin.parent?.root ?? run.id;
  const inlineBytes = Math.min(call.turn.room, plan.inlineBytes);
  const compensates = Boolean(plan.compensate || origin.parent?.compensates);
  const { guarding } = run;
  const tool = { name, version: call.tool.version };
  const guarded = guarding.call.length || guarding.result.length ? { ...guarding, agent: plan.agent, tool } : undefined;
  const parent = { root, depthLeft, inlineBytes, compensates, trace: run.scope.trace, guarded };
  const result = await runChild(toRunInput({ agent, task, context: origin.context, limits, parent }), {
    workflowId: id,
    taskQueue: call.tool.policy.taskQueue,
    memo: {
      agent,
      status: 'running',
      task: clip(task, 200),
      root,
      ...(origin.labels && { labels: origin.labels }),
    } satisfies RunMemo,
    staticSummary: plan.features.encrypted ? undefined : runSummary(task),
  }).catch(noResult);
  await run.root.tell('forget', { run: id });
  if (result) run.budget.add(result.usage);
  return { outcome: toOutcome(run, name, result), attempts: 1 };
}

/** Time passes for all at once, and a sub-agent counts its own turns. The rest is divided. */
function shareOf(run: Run, share: number): Partial<Limits> {
  const { turns: _, time, ...divided } = run.budget.remaining();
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
