import { looping } from '../contracts/errors';
import { canonicalJson, isJsonObject } from '../contracts/json';
import type { Outcome } from '../contracts/outcome';
import type { Guards } from '../contracts/state';
import { fingerprint } from '../contracts/text';
import { Ending } from './ending';
import type { Run } from './run';
import { isReady, refusal, type Step } from './step';

const REPEATS = 3;
const LONGEST_CYCLE = 4;
/** Turns in a row in which the model is told to stop, before the run ends. */
const WARNINGS = 3;

/** Answers, without running it, a call that would go round a cycle once more. */
export function refuseLoops(run: Run, steps: Step[]): void {
  const { guards } = run.state;
  const cycle = currentCycle(guards.recent);
  const ready = steps.filter(isReady);
  const repeated = ready.filter((step) => cycle.includes(callPrint(step)));
  for (const step of repeated) {
    step.end = refusal(looping(step.call.name));
    Object.assign(step, { verdict: undefined });
  }
  guards.loops = repeated.length && repeated.length === ready.length ? guards.loops + 1 : 0;
  if (guards.loops > WARNINGS) {
    const tools = [...new Set(repeated.map(({ call }) => call.name))].join(', ');
    throw new Ending(
      'failed',
      `The model is in a loop: it kept repeating its call to ${tools} after being told to stop. If that is polling, mark the tool repeatable.`,
    );
  }
}

/** Remembers the outcomes of the calls that passed their checks. Invalid ones belong to the budget of corrections. */
export function noteOutcomes({ state: { guards } }: Run, steps: Step[]): void {
  for (const step of steps) {
    if (!step.verdict || !step.end) continue;
    if (step.tool?.policy.repeatable) guards.recent = [];
    else
      guards.recent.push({
        call: callPrint(step),
        outcome: outcomePrint(step.end.outcome, step.tool?.policy.volatile),
      });
  }
  guards.recent = guards.recent.slice(-REPEATS * LONGEST_CYCLE);
}

function callPrint({ call, input }: Step): string {
  return fingerprint(canonicalJson([call.name, input]));
}

function outcomePrint(outcome: Outcome, volatile: string[] = []): string {
  if (outcome.error || !isJsonObject(outcome.result)) return fingerprint(JSON.stringify(outcome));
  const steady = Object.entries(outcome.result).filter(([name]) => !volatile.includes(name));
  return fingerprint(JSON.stringify({ ...outcome, result: steady }));
}

/** The calls of the shortest cycle that has just come round `REPEATS` times with the same outcomes. */
function currentCycle(recent: Guards['recent']): string[] {
  for (let length = 1; length <= LONGEST_CYCLE && length * REPEATS <= recent.length; length++) {
    const tail = recent.slice(-length * REPEATS);
    const repeats = tail.every(
      ({ call, outcome }, i) => call === tail[i % length]?.call && outcome === tail[i % length]?.outcome,
    );
    if (repeats) return tail.slice(0, length).map(({ call }) => call);
  }
  return [];
}
