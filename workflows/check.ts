import { scheduleLocalActivity } from '@temporalio/workflow';
import type { CallToCheck, Scope, Verdict } from '../contracts/activities';
import { notRun, unavailable } from '../contracts/errors';
import type { JsonObject } from '../contracts/json';
import type { PlannedTool } from '../contracts/plan';
import { fingerprint } from '../contracts/text';
import { optional, perform, readFailure } from './activity';
import type { Run } from './run';
import { refusal, type Step } from './step';

/** Enough of a tool to find it on a worker. */
export type ToolRef = Pick<PlannedTool, 'name' | 'version' | 'policy'> & Partial<PlannedTool>;
export type FinalVerdict = Exclude<Verdict, { kind: 'missing' }>;

/** Gives every step that has no outcome a verdict, or an outcome. */
export async function checkSteps(run: Run, steps: Step[]): Promise<void> {
  const open = steps.flatMap((step) => (!step.end && step.tool ? [{ step, tool: step.tool, input: step.input }] : []));
  const verdicts = await checkCalls(run, run.toolScope, open);
  for (const [index, { step }] of open.entries()) {
    const verdict = verdicts[index] as FinalVerdict;
    if (verdict.kind === 'rejected') step.end = refusal(verdict.error);
    else step.verdict = verdict;
  }
}

/** Checks calls on this worker, which adds one event to history. Those that it cannot check go to another. */
export async function checkCalls(
  run: Run,
  scope: Scope,
  calls: { tool: ToolRef; input: JsonObject }[],
): Promise<FinalVerdict[]> {
  if (!calls.length) return [];
  const input = { ...scope, calls: calls.map(({ tool, input }) => toCheck(tool, input)) };
  const options = { startToCloseTimeout: 5000, retry: { maximumAttempts: 1 } };
  const verdicts = (await optional(scheduleLocalActivity<Verdict[]>('agent:check', [input], options))) ?? [];
  const open = calls.flatMap((call, index) =>
    (verdicts[index]?.kind ?? 'missing') === 'missing' ? [{ ...call, index }] : [],
  );
  // One activity for a tool, not for a call: each carries the context, and together they must fit one request.
  const checkAll = async (tool: ToolRef): Promise<void> => {
    const own = open.filter((call) => call.tool === tool);
    const found = await checkElsewhere(
      run,
      scope,
      tool,
      own.map(({ input }) => input),
    );
    for (const [place, { index }] of own.entries()) verdicts[index] = found[place] as FinalVerdict;
  };
  if (open.length) await Promise.all([...new Set(open.map(({ tool }) => tool))].map(checkAll));
  return verdicts as FinalVerdict[];
}

/** Looks for a worker that has the tool, for as long as a rolling deploy may take. */
export async function checkElsewhere(
  run: Run,
  scope: Scope,
  tool: ToolRef,
  inputs: JsonObject[],
): Promise<FinalVerdict[]> {
  const { taskQueue, timeout } = tool.policy;
  const { unavailableAfter } = run.plan;
  const attempts = Math.ceil(unavailableAfter / 1000) + 1;
  try {
    const verdicts = await perform(
      'agent:check',
      { ...scope, calls: inputs.map((input) => toCheck(tool, input)), insist: true },
      {
        summary: `Turn ${run.state.turns}: check ${tool.name}`,
        taskQueue,
        allowEagerDispatch: false,
        startToCloseTimeout: timeout + 5000,
        // The run's own queue is waited for without limit: when no worker polls it, the whole run waits.
        scheduleToStartTimeout: taskQueue ? unavailableAfter : undefined,
        retry: { initialInterval: 1000, backoffCoefficient: 1, maximumAttempts: attempts },
      },
    );
    return verdicts as FinalVerdict[];
  } catch (error) {
    const { type, message } = readFailure(error, attempts);
    if (type === 'Cancelled') throw error;
    const missing = type === 'NotDeployed';
    return inputs.map(() => ({
      kind: 'rejected',
      error: missing ? unavailable(tool.name, `No worker offers ${tool.name} now.`) : notRun(tool.name, message),
    }));
  }
}

function toCheck({ name, version, inputSchema, policy }: ToolRef, input: JsonObject): CallToCheck {
  const schema = inputSchema && fingerprint(JSON.stringify(inputSchema));
  return { name, version, schema, once: policy.effect === 'once' || undefined, input };
}
