import { unavailable } from '../contracts/errors';
import type { Run } from './run';
import { isReady, refusal, type Step } from './step';

/** Answers calls to a tool whose breaker is open. After the cooling time, one call goes through as a probe. */
export function refuseBrokenTools(run: Run, steps: Step[]): void {
  for (const step of steps.filter(isReady)) {
    const { name } = step.tool;
    const breaker = run.state.guards.breakers.find(({ tool }) => tool === name);
    if (breaker?.openUntil === undefined) continue;
    const seconds = Math.ceil((breaker.openUntil - Date.now()) / 1000);
    if (seconds <= 0) breaker.openUntil = Date.now() + run.plan.breaker.cooldown;
    else {
      const why = `${name} failed ${breaker.failures} calls in a row and is paused for up to ${seconds} s.`;
      Object.assign(step, { end: refusal(unavailable(name, why)), verdict: undefined });
    }
  }
}

/** Counts the calls in a row that used up their retries. Any other answer from the tool closes its breaker. */
export function noteFailures(run: Run, steps: Step[]): void {
  const { guards } = run.state;
  const { failures: threshold, cooldown } = run.plan.breaker;
  for (const { call, end } of steps) {
    if (!end?.attempts) continue;
    const failures = (guards.breakers.find(({ tool }) => tool === call.name)?.failures ?? 0) + 1;
    guards.breakers = guards.breakers.filter(({ tool }) => tool !== call.name);
    if (!end.exhausted) continue;
    const opens = failures >= threshold;
    guards.breakers.push({ tool: call.name, failures, openUntil: opens ? Date.now() + cooldown : undefined });
    // The breaker now answers these calls, and its probe must not be taken for a loop.
    if (opens) guards.recent = [];
  }
}
