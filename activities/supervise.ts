import { CancelledFailure, Context } from '@temporalio/activity';
import type { Scope } from '../contracts/activities';
import { MAX } from '../contracts/sizes';
import { clip, messageOf } from '../contracts/text';
import { ActivityError, type Deployment } from './deployment';

const BEAT_MS = 500;

/** What the current activity works with and for. */
interface Work {
  deployment: Deployment;
  /** `earlier` counts the attempts of the same call that were other activities. */
  scope: Scope & { earlier?: number };
  startedAt: number;
  progress?: () => unknown;
}

const works = new WeakMap<Context, Work>();

export function currentWork(): Work {
  const work = works.get(Context.current());
  if (!work) throw new Error('This code must run in a supervised activity.');
  return work;
}

/** Has the current activity's heartbeats carry what `details` returns. */
export function reportProgress(details: () => unknown): void {
  currentWork().progress = details;
}

/** Runs an activity with heartbeats, and gives each way in which it can fail a form that the workflow reads. */
export async function supervise<Result>(work: Work, activity: () => Result | Promise<Result>): Promise<Result> {
  const context = Context.current();
  works.set(context, work);
  const { isLocal, heartbeatTimeoutMs = Number.POSITIVE_INFINITY } = context.info;
  const timer = isLocal
    ? undefined
    : setInterval(() => context.heartbeat(work.progress?.()), Math.min(BEAT_MS, heartbeatTimeoutMs / 3));
  try {
    return await Promise.race([activity(), context.cancelled]);
  } catch (thrown) {
    const error = explain(thrown);
    if (error.type === 'Cancelled') throw new CancelledFailure(error.message);
    throw error.toFailure(work.deployment.encrypted, (work.scope.earlier ?? 0) + context.info.attempt);
  } finally {
    clearInterval(timer);
  }
}

/** Why the current activity threw. */
export function explain(thrown: unknown): ActivityError | { type: 'Cancelled'; message: string } {
  const { cancellationSignal, cancellationDetails } = Context.current();
  if (cancellationDetails?.cancelRequested) return { type: 'Cancelled', message: 'The run was cancelled.' };
  if (thrown instanceof ActivityError) return thrown;
  if (!cancellationSignal.aborted)
    return new ActivityError('Threw', { message: clip(messageOf(thrown), MAX.errorChars), retryable: true });
  // Temporal aborts for a stopping worker as it does for a cancel. Only the latter may end a run.
  return cancellationDetails?.timedOut
    ? new ActivityError('TimedOut', { message: 'The attempt ran out of time.', retryable: true })
    : new ActivityError(
        'WorkerStopped',
        { message: 'The worker was stopped during the attempt.', retryable: true },
        100,
      );
}
