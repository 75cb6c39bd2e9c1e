import { CancelledFailure, Context } from '@temporalio/activity';
import { MAX } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import type { Patience, Scope, ToolInput } from '../../contracts/wire/activities';
import { ActivityError, type Deployment } from './deployment';

/** A cancel reaches an activity with the answer to a heartbeat, so even a patient one beats this often. */
const BEAT_MS = { fast: 500, slowest: 5000 };
/** Of the heartbeat timeout. The rest is the pause that a healthy worker survives. */
const BEAT_SHARE = 0.47;

/** What the current activity works with and for. */
interface Work {
  deployment: Deployment;
  /** `earlier` counts the attempts of the same call that were other activities. */
  scope: Scope & Patience & Pick<ToolInput, 'earlier' | 'guards'>;
  startedAt: number;
  progress?: () => unknown;
}

const works = new WeakMap<Context, Work>();

export function currentWork(): Work {
  const work = works.get(Context.current());
  if (!work) throw new Error('This code must run in a supervised activity.');
  return work;
}

/** The time by the server's clock, which is the workflow's too. It is behind by the activity's wait in its queue. */
export function serverTime(): number {
  return Math.round(
    Context.current().info.currentAttemptScheduledTimestampMs + performance.now() - currentWork().startedAt,
  );
}

/** Marks a failure whose next attempt the workflow would not wait for. */
export function markIfTooLate(retryIn: number, retryAfterMs = 0): { tooLate?: true } {
  const { retryUntil, longestWait } = currentWork().scope;
  const isPastLimit = retryUntil !== undefined && serverTime() + retryIn > retryUntil;
  return isPastLimit || (longestWait !== undefined && retryAfterMs > longestWait) ? { tooLate: true } : {};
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
    : setInterval(
        () => context.heartbeat(work.progress?.()),
        Math.min(work.deployment.fastHeartbeats ? BEAT_MS.fast : BEAT_MS.slowest, heartbeatTimeoutMs * BEAT_SHARE),
      );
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
  // An attempt that the server has timed out first is not found at its next heartbeat.
  return cancellationDetails?.timedOut || cancellationDetails?.notFound
    ? new ActivityError('TimedOut', { message: 'The attempt ran out of time.', retryable: true })
    : new ActivityError(
        'WorkerStopped',
        { message: 'The worker was stopped during the attempt.', retryable: true },
        100,
      );
}
