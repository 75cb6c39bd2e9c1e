import { activityInfo, cancellationSignal, log } from '@temporalio/activity';
import type { JsonObject } from '../../contracts/rules/json';
import { retryDelay } from '../../contracts/rules/retry';
import { clip } from '../../contracts/rules/text';
import type { Scope, ToolInput } from '../../contracts/wire/activities';
import { GUARDRAIL_MS } from '../../contracts/wire/activities';
import type { ToolProgress } from '../../contracts/wire/heartbeat';
import { attempt } from '../../tools/call/attempt';
import type { Bounds } from '../../tools/result/bound';
import { toContent } from '../../tools/result/content';
import type { ErrorSource, ToolContext } from '../../tools/tool';
import { within } from '../../util/within';
import { guardrailsOf, judge } from '../guardrails/judge';
import { ActivityError, currentRun, type Deployment } from '../runtime/deployment';
import { publisher } from '../runtime/publish';
import { currentWork, markIfTooLate, reportProgress } from '../runtime/supervise';
import { reportError } from './report';

/** Reports that come faster than this reach watchers with the next heartbeat. */
const PROGRESS_MS = 100;

/** With `call`, it throws at once when this worker lacks a guardrail that the result needs. */
export function boundsFor(
  deployment: Deployment,
  scope: Scope & Pick<ToolInput, 'shared' | 'inlineBytes' | 'room' | 'guards'>,
  call?: { tool: string; args: unknown },
): Bounds {
  const { root, shared, inlineBytes, room, guards, context = {} } = scope;
  // What other runs may be lent must outlive this one.
  const owner = shared ?? root ?? currentRun().id;
  const keep: Bounds['keep'] = (data) => inTime(deployment.blobs.put(owner, data)).catch(logLoss);
  if (!guards || !call) return { inlineBytes, room, keep };
  const guardrails = guardrailsOf(deployment, guards, 'result');
  const subject = { on: 'result', tool: call.tool, input: toContent(call.args).result as JsonObject } as const;
  return { inlineBytes, room, keep, screen: (text) => judge(guardrails, { ...subject, text }, context) };
}

function logLoss(error: unknown): never {
  log.error('The blob store did not take a result', { error });
  throw error;
}

/** Gives up just before Temporal would time the attempt out, which would have a tool that succeeded run again. */
function inTime(storing: Promise<string>): Promise<string> {
  const { startToCloseTimeoutMs: timeout } = activityInfo();
  const left = currentWork().startedAt + timeout - Math.min(timeout / 5, 2000) - performance.now();
  return within(left, storing, "the blob store did not take it within the tool's timeout");
}

/** Runs one of a tool's functions as the current attempt. A failure is thrown with its jittered delay. */
export async function runAttempt<Result>(
  bounds: Bounds,
  input: ToolInput,
  { tool, source, number }: { tool: string; source: ErrorSource; number: number },
  work: (context: ToolContext) => Result | Promise<Result>,
): Promise<Result> {
  const { idempotencyKey, context = {}, jitter } = input;
  const info = activityInfo();
  let progress: ToolProgress | undefined;
  let publishedAt = Number.NEGATIVE_INFINITY;
  const publish = publisher(currentWork().deployment.live);
  reportProgress(() => progress);
  const toolContext = {
    idempotencyKey,
    attempt: number,
    signal: cancellationSignal(),
    runId: currentRun().id,
    context,
    progress(text: string) {
      const latest = { attempt: info.attempt, count: (progress?.count ?? 0) + 1, progress: clip(String(text), 1000) };
      progress = latest;
      if (performance.now() - publishedAt < PROGRESS_MS) return;
      publishedAt = performance.now();
      publish((sender) => ({ ...sender, ...latest, tool }));
    },
  };
  const timeout = info.startToCloseTimeoutMs - (input.guards && source === 'run' ? GUARDRAIL_MS : 0);
  const ended = await attempt(work, toolContext, timeout, bounds, (thrown) =>
    reportError(thrown, tool, source, number),
  );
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
  const retryIn = retryDelay(policy, number, ended.retryAfterMs);
  throw new ActivityError(type === 'Cancelled' ? 'Threw' : type, { ...detail, ...markIfTooLate(retryIn) }, retryIn);
}
