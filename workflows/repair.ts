import { jsonBytes } from '../contracts/json';
import { MAX } from '../contracts/sizes';
import { clip } from '../contracts/text';
import { optional, perform } from './activity';
import { modelOptions } from './ask-model';
import { reachedLimits, spend } from './budget';
import { checkCalls } from './check';
import type { Run } from './run';
import { isInvalid, type Step } from './step';

const REPAIRS_IN_TURN = 10;
/** A repair is a shortcut, so it does not wait out an outage. */
const ATTEMPTS = 3;

/** Has a second model rewrite invalid arguments. Where that fails, the first model reads the original error. */
export async function repairSteps(run: Run, steps: Step[], intent: string): Promise<void> {
  const { onInvalidCall, digest } = run.plan;
  for (const step of steps) if (isInvalid(step.end?.outcome.error)) step.invalid = step.end.outcome.error;
  if (typeof onInvalidCall !== 'object') return;

  for (const step of steps.filter(({ invalid, tool }) => invalid && tool).slice(0, REPAIRS_IN_TURN)) {
    const { call, tool, invalid: error } = step;
    const written = call.malformed?.raw ?? JSON.stringify(call.input);
    const overBudget = reachedLimits(run).some((name) => name !== 'turns');
    // Malformed text is stored clipped, and a repair of the part would drop the rest unseen.
    const whole = call.malformed ? written.length < MAX.errorChars : jsonBytes(written) <= MAX.changedArgumentsBytes;
    if (!tool || !error || overBudget || !whole) continue;

    const request = {
      ...run.scope,
      digest,
      task: clip(run.conversation.task.text, 4000),
      intent: clip(intent, 2000),
      written,
      error,
    };
    const options = modelOptions(onInvalidCall.repairWith, ATTEMPTS, `Turn ${run.state.turns}: repair ${tool.name}`);
    const repair = await optional(perform('agent:repair', request, options));
    if (repair) spend(run, repair);
    if (!repair?.input) continue;

    const { input } = repair;
    const [verdict] = await checkCalls(run, run.toolScope, [{ tool, input }]);
    if (verdict?.kind === 'runnable')
      Object.assign(step, { input, verdict, end: undefined, changed: { by: 'repair', arguments: input } });
  }
}
