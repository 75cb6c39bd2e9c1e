import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { HookInput, Scope } from '../contracts/activities';
import { retryDelay } from '../contracts/retry';
import { attempt } from '../tools/attempt-tool';
import type { Bounds } from '../tools/bound-result';
import type { ToolContext } from '../tools/tool';
import { ActivityError, currentRun, type Deployment } from './deployment';

export function boundsFor(
  { blobs }: Deployment,
  { root, inlineBytes, room }: Scope & { inlineBytes: number; room?: number },
): Bounds {
  return { inlineBytes, room, keep: (data) => blobs.put(root ?? currentRun().id, data) };
}

/** Runs one of a tool's functions as the current attempt. A failure is thrown with its jittered delay. */
export async function runAttempt<Result>(
  deployment: Deployment,
  input: Omit<HookInput, 'name' | 'version'>,
  number: number,
  work: (context: ToolContext) => Result | Promise<Result>,
): Promise<Result> {
  const { idempotencyKey, context = {}, jitter } = input;
  const info = activityInfo();
  const toolContext = {
    idempotencyKey,
    attempt: number,
    signal: cancellationSignal(),
    runId: currentRun().id,
    context,
  };
  const ended = await attempt(work, toolContext, info.startToCloseTimeoutMs, boundsFor(deployment, input));
  if ('value' in ended) return ended.value;

  // The server adds no jitter, but takes the delay that a failure names.
  const { initialInterval = 1000, backoffCoefficient = 2, maximumInterval = 60_000 } = info.retryPolicy ?? {};
  const policy = {
    maximumAttempts: 0,
    initialInterval: Number(initialInterval),
    backoffCoefficient,
    maximumInterval: Number(maximumInterval),
    jitter,
  };
  const { type, ...detail } = ended;
  throw new ActivityError(
    type === 'Cancelled' ? 'Threw' : type,
    detail,
    retryDelay(policy, number, ended.retryAfterMs),
  );
}
