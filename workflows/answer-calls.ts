import type { Call } from '../contracts/conversation';
import { cancelled, cutOff, malformedArguments, notRun, unknownTool } from '../contracts/errors';
import { type CallError, outcomeText } from '../contracts/outcome';
import { schemaHint } from '../contracts/schema-hint';
import { MAX } from '../contracts/sizes';
import { clip } from '../contracts/text';
import { noteFailures, refuseBrokenTools } from './breaker';
import { checkSteps } from './check';
import { judgeInvalidCalls } from './corrections';
import { execute, type Slots } from './execute';
import { noteOutcomes, refuseLoops } from './loops';
import { pool } from './pool';
import { repairSteps } from './repair';
import type { Run } from './run';
import { isReady, type ReadyStep, refusal, type Step } from './step';

const PREVIEW_CHARS = 500;
const RANKED_CALLS = 20;

/** Gives each call of a turn exactly one outcome, whatever happens on the way. */
export async function answerCalls(run: Run, calls: Call[], reply: { cut: boolean; intent: string }): Promise<void> {
  const { turns: turn } = run.state;
  const room = Math.floor(MAX.turnBytes / Math.min(calls.length, MAX.callsInTurn));
  const steps = calls.map(
    (call, index): Step => ({ call, index, room, input: call.input, tool: run.tools.get(call.name) }),
  );
  for (const step of steps) {
    const { id, name, input, malformed } = step.call;
    run.record({
      type: 'call',
      turn,
      call: id,
      tool: clip(name, 128),
      input: clip(malformed?.raw ?? JSON.stringify(input), PREVIEW_CHARS),
    });
    const error = screen(run, step, reply.cut);
    if (error) step.end = refusal(error);
  }
  try {
    if (reply.cut) return;
    await checkSteps(run, steps);
    await repairSteps(run, steps, reply.intent);
    judgeInvalidCalls(run, steps);
    refuseBrokenTools(run, steps);
    refuseLoops(run, steps);
    await executeAll(run, steps.filter(isReady));
    noteOutcomes(run, steps);
    noteFailures(run, steps);
  } finally {
    for (const step of steps) appendOutcome(run, step);
  }
}

/** What the plan alone can say against a call. */
function screen(run: Run, { call, index, tool }: Step, cut: boolean): CallError | undefined {
  if (cut) return cutOff(call.name, call.malformed);
  if (index >= MAX.callsInTurn)
    return notRun(clip(call.name, 128), `One reply can make at most ${MAX.callsInTurn} calls. Make this one again.`);
  // Ranking a large catalog for each of a thousand calls would take longer than a workflow may.
  if (!tool) return unknownTool(call.name, [...run.tools.keys()].slice(0, index < RANKED_CALLS ? undefined : 25));
  return call.malformed && malformedArguments(call.name, call.malformed);
}

/** Calls run in parallel, except that one which runs alone waits for those before it and holds back those after it. */
async function executeAll(run: Run, steps: ReadyStep[]): Promise<void> {
  const slots: Slots = {
    delegates: steps.filter((step) => step.tool.delegate).length,
    forTools: pool(run.plan.parallelCalls),
    forAgents: pool(run.plan.parallelCalls),
  };
  const batches: ReadyStep[][] = [];
  for (const step of steps) {
    const batch = batches.at(-1);
    if (batch && !step.tool.policy.alone && !batch[0]?.tool.policy.alone) batch.push(step);
    else batches.push([step]);
  }
  for (const batch of batches) await Promise.all(batch.map((step) => execute(run, step, slots)));
}

function appendOutcome(run: Run, { call, tool, end, invalid, changed, ms = 0 }: Step): void {
  const { outcome, attempts, fallbackFor } = end ?? refusal(cancelled(call.name, 'none'));
  const { error } = outcome;
  const needsHint = error && (error.field_errors || error.parse_error) && error.error !== 'OUTPUT_SCHEMA_VIOLATION';
  // A check brings a hint of its own only when the deployed schema is not the one that the model was shown.
  if (needsHint && tool) error.schema_hint ??= schemaHint(tool.inputSchema);
  if (!error && outcome.loads) outcome.loads = outcome.loads.filter((name) => run.tools.has(name));
  const message = { role: 'tool', call: call.id, ...outcome, changed } as const;
  run.conversation.append(message);
  run.record({
    type: 'outcome',
    turn: run.state.turns,
    call: call.id,
    tool: clip(call.name, 128),
    text: clip(outcomeText(message), PREVIEW_CHARS),
    error: error?.error,
    invalidFields: invalid && (invalid.field_errors?.flatMap(({ field }) => (field === '(more)' ? [] : field)) ?? []),
    fallback: fallbackFor && true,
    attempts,
    ms,
  });
}
