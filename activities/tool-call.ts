import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { HookInput, Scope } from '../contracts/activities';
import { retryDelay } from '../contracts/retry';
import { attempt } from '../tools/attempt-tool';
import type { Bounds } from '../tools/bound-result';
import type { ToolContext } from '../tools/tool';
import { ActivityError, currentRun, type Deployment } from './deployment';
import { currentWork } from './supervise';

export function boundsFor(
  { blobs }: Deployment,
  { root, inlineBytes, room }: Scope & { inlineBytes: number; room?: number },
): Bounds {
  return { inlineBytes, room, keep: (data) => inTime(blobs.put(root ?? currentRun().id, data)) };
}

/** Gives up just before Temporal would time the attempt out, which would have a tool that succeeded run again. */
function inTime(storing: Promise<string>): Promise<string> {
  const { startToCloseTimeoutMs: timeout } = activityInfo();
  const left = currentWork().startedAt + timeout - Math.min(timeout / 5, 2000) - performance.now();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("the blob store did not take it within the tool's timeout")), left);
    storing.then(resolve, reject).finally(() => clearTimeout(timer));
  });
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
