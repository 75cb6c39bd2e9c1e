import { correctionsExhausted } from '../contracts/errors';
import { Ending } from './ending';
import type { Run } from './run';
import { isInvalid, refusal, type Step } from './step';

/** Fails the run on an invalid call where the agent chose that, and otherwise keeps the budget of corrections. */
export function judgeInvalidCalls(run: Run, steps: Step[]): void {
  const { guards } = run.state;
  const invalid = steps.flatMap((step) => {
    const error = step.end?.outcome.error;
    return isInvalid(error) ? [{ step, error }] : [];
  });
  const [first] = invalid;
  if (first && run.plan.onInvalidCall === 'fail') {
    const { error, tool, field_errors = [], parse_error = '' } = first.error;
    const faults = field_errors.map(({ field, issue }) => `${field}: ${issue}`).join('; ') || parse_error;
    throw new Ending(
      'failed',
      `The call to ${tool} was invalid (${error}), and onInvalidCall is 'fail'. ${faults}`.trim(),
    );
  }

  const before = new Map(guards.invalid.map(({ tool, turns }) => [tool, turns]));
  const turnsOf = (tool: string): number => (before.get(tool) ?? 0) + 1;
  guards.invalid = [...new Set(invalid.map(({ error }) => error.tool))].map((tool) => ({ tool, turns: turnsOf(tool) }));
  for (const { step, error } of invalid)
    if (turnsOf(error.tool) > run.plan.corrections) step.end = refusal(correctionsExhausted(error));
}
