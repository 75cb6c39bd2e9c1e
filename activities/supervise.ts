import { AsyncLocalStorage } from 'node:async_hooks';
import { CancelledFailure, Context } from '@temporalio/activity';
import { MAX } from '../contracts/sizes';
import { clip, messageOf } from '../contracts/text';
import { ActivityError } from './deployment';

const BEAT_MS = 500;
const beats = new AsyncLocalStorage<{ details?: () => unknown }>();

/** Has the current activity's heartbeats carry what `details` returns. */
export function reportProgress(details: () => unknown): void {
  const beat = beats.getStore();
  if (beat) beat.details = details;
}

/** Runs an activity's work with heartbeats, and gives each way in which it can fail a form that the workflow reads. */
export async function supervise<Result>(encrypted: boolean, work: () => Result | Promise<Result>): Promise<Result> {
  const context = Context.current();
  const beat: { details?: () => unknown } = {};
  const { isLocal, heartbeatTimeoutMs = Number.POSITIVE_INFINITY } = context.info;
  const timer = isLocal
    ? undefined
    : setInterval(() => context.heartbeat(beat.details?.()), Math.min(BEAT_MS, heartbeatTimeoutMs / 3));
  try {
    return await Promise.race([beats.run(beat, async () => work()), context.cancelled]);
  } catch (thrown) {
    if (context.cancellationDetails?.cancelRequested) throw new CancelledFailure('The run was cancelled.');
    throw toActivityError(context, thrown).toFailure(encrypted);
  } finally {
    clearInterval(timer);
  }
}

function toActivityError({ cancellationSignal, cancellationDetails }: Context, thrown: unknown): ActivityError {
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
