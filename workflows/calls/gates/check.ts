import { scheduleLocalActivity } from '@temporalio/workflow';
import type { JsonObject } from '../../../contracts/rules/json';
import { toCheck } from '../../../contracts/rules/to-check';
import type { Scope, Verdict } from '../../../contracts/wire/activities';
import type { Run } from '../../run/run';
import { optional } from '../../temporal/activity';
import type { ToolCall } from '../tool-call';
import { isFresh } from '../tool-call';
import { checkApart, checkElsewhere, type FinalVerdict, type ToolRef } from './check-elsewhere';
import type { Gate } from './gate';

/** Has the deployed tool validate each call that has no outcome. */
export const check: Gate = { before: checkTurn };

async function checkTurn(run: Run, calls: ToolCall[]): Promise<void> {
  for (const call of calls) {
    const verdict = call.turn.verdicts?.[call.index];
    if (!call.end && verdict?.kind === 'runnable') call.accept(verdict);
  }
  const open = calls.flatMap((call) =>
    !call.end && !call.verdict && call.tool ? [{ call, tool: call.tool, input: call.input }] : [],
  );
  const verdicts = await checkCalls(run, run.toolScope, open, isFresh(calls[0]?.turn));
  for (const [index, { call }] of open.entries()) {
    const verdict = verdicts[index] as FinalVerdict;
    if (verdict.kind === 'rejected') call.refuse(verdict.error);
    else call.accept(verdict);
  }
}

/**
 * Checks calls on this worker, which adds one event to history. Those that it cannot check go to an activity.
 * So do all that are not `fresh`: Temporal repeats a local check that kills its worker, and does not count the tries.
 */
export async function checkCalls(
  run: Run,
  scope: Scope,
  calls: { tool: ToolRef; input: JsonObject }[],
  fresh = false,
): Promise<FinalVerdict[]> {
  if (!calls.length) return [];
  const input = { ...scope, calls: calls.map(({ tool, input }) => toCheck(run.revision, tool, input)) };
  const options = { startToCloseTimeout: 5000, retry: { maximumAttempts: 1 } };
  const isLocal = fresh || run.revision === 1;
  const verdicts =
    (isLocal && (await optional(scheduleLocalActivity<Verdict[]>('agent:check', [input], options)))) || [];
  const open = calls.flatMap((call, index) =>
    (verdicts[index]?.kind ?? 'missing') === 'missing' ? [{ ...call, index }] : [],
  );
  const crashed: typeof open = [];
  // One activity for a tool, not for a call: each carries the context, and together they must fit one request.
  const checkAll = async (tool: ToolRef): Promise<void> => {
    const own = open.filter((call) => call.tool === tool);
    const found = await checkElsewhere(
      run,
      scope,
      tool,
      own.map(({ input }) => input),
    );
    if (!found) crashed.push(...own);
    else for (const [place, { index }] of own.entries()) verdicts[index] = found[place] as FinalVerdict;
  };
  if (open.length) await Promise.all([...new Set(open.map(({ tool }) => tool))].map(checkAll));
  const crashes = new Map<ToolRef, number>();
  for (const { tool, input, index } of crashed) verdicts[index] = await checkApart(run, scope, tool, input, crashes);
  return verdicts as FinalVerdict[];
}
