import { isDeepStrictEqual } from 'node:util';
import type { CallError } from 'perdure';
import type { Store } from '../store';
import type { Step } from './scripts';

/** One task, played one way. */
export interface Played extends ReturnType<Store['final']> {
  status: string;
  /** Each step, with what the model read of it. */
  steps: (Step & { outcome: unknown })[];
}

export const errorIn = (outcome: unknown): Partial<CallError> => Object(outcome);

/** Whether a damaged call got the error that a model would need to correct it. */
export function wasCaught({ expects, outcome }: Played['steps'][number]): boolean {
  const { error, effect, field_errors = [] } = errorIn(outcome);
  const named = !expects?.field || field_errors.some(({ field }) => field === expects.field);
  return expects !== undefined && error === expects.error && effect === 'none' && named;
}

/**
 * How a way differs from the clean one. The database alone would hide much: the shop refuses a second cancellation,
 * so a repeat would show only in what the model read.
 */
export function differences(clean: Played, other: Played): string[] {
  const checks = {
    'did not complete': other.status === 'completed',
    'left another database': isDeepStrictEqual(other.changed, clean.changed),
    'took other run-once actions': isDeepStrictEqual(other.actions, clean.actions),
    'showed the model other outcomes': isDeepStrictEqual(goldOutcomes(other), goldOutcomes(clean)),
    'gave a damaged call the wrong answer': other.steps.every((step) => !step.expects || wasCaught(step)),
  };
  return Object.entries(checks).flatMap(([difference, holds]) => (holds ? [] : difference));
}

/** Of an error, the cause: after a retry, its count of attempts and its effect rightly differ. */
function goldOutcomes({ steps }: Played): unknown[] {
  return steps
    .filter(({ expects }) => !expects)
    .map(({ outcome }) => (errorIn(outcome).error ? [errorIn(outcome).error, errorIn(outcome).last_error] : outcome));
}
