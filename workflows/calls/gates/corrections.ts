import { correctionsExhausted } from '../../../contracts/rules/wording';
import { Ending } from '../../run/ending';
import type { Run } from '../../run/run';
import { isInvalid, type ToolCall } from '../tool-call';
import type { Gate } from './gate';

/** Fails the run on an invalid call where the agent chose that, and otherwise keeps the budget of corrections. */
export const corrections: Gate = { before: judgeInvalidCalls };

function judgeInvalidCalls(run: Run, calls: ToolCall[]): void {
  const guards = run.guards.counts;
  const invalid = calls.flatMap((call) => {
    const error = call.end?.outcome.error;
    return isInvalid(error) ? [{ call, error }] : [];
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
  for (const { call, error } of invalid)
    if (turnsOf(error.tool) > run.plan.corrections) call.refuse(correctionsExhausted(error));
}
