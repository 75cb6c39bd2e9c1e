import { defaultFailureConverter, defaultPayloadConverter } from '@temporalio/common';
import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  CancelledFailure,
  isCancellation,
  scheduleActivity,
  sleep,
  type RetryPolicy as TemporalRetryPolicy,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { RetryPolicy } from '../../contracts/rules/retry';
import type { Failure } from '../../contracts/rules/wording';
import type { Activities, FailureDetail, FailureType } from '../../contracts/wire/activities';

export type InputOf<Type extends keyof Activities> = Parameters<Activities[Type]>[0];

/** Schedules one of Perdure's own activities. By default it is retried for as long as that may help. */
export function perform<Type extends keyof Activities>(
  type: Type,
  input: InputOf<Type>,
  options: ActivityOptions,
): Promise<ReturnType<Activities[Type]>> {
  return scheduleActivity(type, [input], {
    startToCloseTimeout: 120_000,
    heartbeatTimeout: 8000,
    retry: { initialInterval: 500, maximumInterval: 30_000 },
    ...options,
  });
}

/**
 * Schedules an activity that some workers may lack. A worker of the first release fails it for good, so it is scheduled
 * again for up to `patience` ms. By default it gets three attempts, since users' code in it may kill its worker.
 */
export async function performOnSomeWorker<Type extends keyof Activities>(
  type: Type,
  input: InputOf<Type>,
  options: ActivityOptions,
  patience: number,
): Promise<ReturnType<Activities[Type]>> {
  for (const since = Date.now(); ; await sleep(patience / 30)) {
    try {
      return await perform(type, input, { retry: { initialInterval: 100, maximumAttempts: 3 }, ...options });
    } catch (error) {
      if (readFailure(error).type !== 'NotDeployed' || Date.now() - since >= patience) throw error;
    }
  }
}

export function temporalRetry({ jitter: _, ...policy }: RetryPolicy): TemporalRetryPolicy {
  return policy;
}

/** Sleeps, and resolves to false when the run is cancelled first. */
export async function pause(ms: number): Promise<boolean> {
  try {
    await sleep(ms);
    return true;
  } catch (error) {
    if (isCancellation(error)) return false;
    throw error;
  }
}

/**
 * Reads how an activity failed. Temporal's own failures carry no attempt number, so they get `lastAttempt`.
 * Anything else is a fault in the workflow and is thrown on, which holds the run until a fixed worker arrives.
 */
export function readFailure(error: unknown, lastAttempt = 1): Failure {
  const failure = (type: Failure['type'], message: string): Failure => ({
    type,
    message,
    attempt: lastAttempt,
    retryable: true,
  });
  if (isCancellation(error)) return failure('Cancelled', 'The run was cancelled.');
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (cause instanceof ApplicationFailure) {
    const detail = cause.details?.[0] as FailureDetail | undefined;
    // The SDK's words when a worker lacks the encryption key. Nothing ran, so it is like a worker without the tool.
    if (!detail && cause.message.startsWith('Failed to parse '))
      return { ...failure('NotDeployed', cause.message), retryable: false };
    return detail?.attempt ? { ...detail, type: cause.type as FailureType } : failure('Threw', cause.message);
  }
  if (cause instanceof TimeoutFailure) {
    const earlier = failureBefore(cause);
    if (cause.timeoutType === 'SCHEDULE_TO_START' || cause.timeoutType === 'SCHEDULE_TO_CLOSE')
      return { ...failure('NotDeployed', 'No worker took it in time.'), attempt: (earlier?.attempt ?? 0) + 1 };
    const before = earlier?.type === 'Threw' || earlier?.type === 'Declined' ? ` Before that: ${earlier.message}` : '';
    return cause.timeoutType === 'HEARTBEAT'
      ? failure('WorkerStopped', `The worker stopped responding during the attempt.${before}`)
      : failure('TimedOut', `The attempt ran out of time.${before}`);
  }
  if (error instanceof ActivityFailure) return failure('Threw', error.cause?.message ?? 'The attempt failed.');
  throw error;
}

/** Whether an activity was cancelled before it was scheduled, or while no worker had it. */
export function neverStarted(error: unknown): boolean {
  if (!(error instanceof ActivityFailure)) return error instanceof CancelledFailure;
  return error.cause instanceof CancelledFailure && error.cause.details[0] === 'ACTIVITY_ID_NOT_STARTED';
}

/** How the attempt before a timeout failed. The server sends that along, and the SDK leaves it unconverted. */
function failureBefore({ failure }: TimeoutFailure): Failure | undefined {
  if (!failure?.cause) return undefined;
  const error = defaultFailureConverter.failureToError(failure.cause, defaultPayloadConverter);
  // The server wraps a long failure, which it has cut short.
  const known = error instanceof ApplicationFailure || error instanceof TimeoutFailure;
  return readFailure(known ? error : new ApplicationFailure(String(Object(error.cause).message ?? error.message)));
}

/** The result of an activity that the run can do without. A cancel is still thrown. */
export async function optional<Result>(activity: Promise<Result>): Promise<Result | undefined> {
  try {
    return await activity;
  } catch (error) {
    if (readFailure(error).type === 'Cancelled') throw error;
    return undefined;
  }
}
