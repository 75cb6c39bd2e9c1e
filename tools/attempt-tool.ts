import { type Failure, outputViolation } from '../contracts/errors';
import { jsonBytes } from '../contracts/json';
import type { Outcome } from '../contracts/outcome';
import { MAX } from '../contracts/sizes';
import { clip, messageOf } from '../contracts/text';
import { type Bounds, boundImages, boundResult } from './bound-result';
import { toContent } from './to-content';
import type { Tool, ToolContext } from './tool';
import { isToolError } from './tool-error';

const DETAIL_BYTES = 16 * 1024;

/**
 * Runs a tool's function within `timeout`. When time is up or the signal aborts, it stops waiting, since a function
 * may ignore both. An abort is thrown as its reason, and anything else that goes wrong is a `Failure`.
 */
export async function attempt<Result>(
  work: (context: ToolContext) => Result | Promise<Result>,
  context: ToolContext,
  timeout: number,
  bounds: Bounds,
): Promise<{ value: Result } | Failure> {
  context.signal.throwIfAborted();
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new DOMException('The attempt ran out of time.', 'TimeoutError')), timeout);
  const onAbort = (): void => stop.abort(context.signal.reason);
  context.signal.addEventListener('abort', onAbort);
  const stopped = new Promise<never>((_, reject) =>
    stop.signal.addEventListener('abort', () => reject(stop.signal.reason)),
  );
  try {
    return { value: await Promise.race([stopped, (async () => work({ ...context, signal: stop.signal }))()]) };
  } catch (thrown) {
    context.signal.throwIfAborted();
    const failure = { message: clip(messageOf(thrown), MAX.errorChars), attempt: context.attempt, retryable: true };
    if (stop.signal.aborted) return { ...failure, type: 'TimedOut' };
    if (!isToolError(thrown)) return { ...failure, type: 'Threw' };
    const { retryable, retryAfterMs, details } = thrown;
    return { ...failure, type: 'Declined', retryable, retryAfterMs, ...(await boundDetails(details, bounds)) };
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', onAbort);
  }
}

async function boundDetails(given: unknown, bounds: Bounds): Promise<Pick<Failure, 'details' | 'images'>> {
  if (given === undefined) return {};
  const { result, images } = toContent(given);
  const limit = Math.min(DETAIL_BYTES, bounds.inlineBytes);
  const details = jsonBytes(result) <= limit ? result : clip(JSON.stringify(result), Math.floor(limit / 3));
  if (!images.length) return { details };
  return { details, images: (await boundImages(images, (bounds.room ?? MAX.outcomeBytes) - 2 * limit, bounds)).kept };
}

/** Holds a result to the tool's output contract and bounds it. It never throws, so a success never runs again. */
export async function toOutcome(tool: Tool, value: unknown, bounds: Bounds): Promise<Outcome> {
  const effect = tool.policy.effect === 'read' ? 'none' : 'applied';
  try {
    const parsed = (await tool.parseOutput?.(value)) ?? { ok: true, value };
    return parsed.ok
      ? await boundResult(parsed.value, bounds)
      : { error: outputViolation(tool.name, effect, parsed.errors) };
  } catch (thrown) {
    return { error: outputViolation(tool.name, effect, [{ field: '(root)', issue: clip(messageOf(thrown), 500) }]) };
  }
}

/** What `reconcile` found. Anything but a plain yes or no throws, since a guess here could repeat the effect. */
export async function reconcile(
  tool: Tool,
  args: unknown,
  context: ToolContext,
  bounds: Bounds,
): Promise<{ outcome?: Outcome }> {
  const found = await tool.reconcile?.(args, context);
  if (found?.applied === false) return {};
  if (found?.applied === true) return { outcome: await toOutcome(tool, found.result, bounds) };
  throw new Error('reconcile must return { applied: false } or { applied: true, result }.');
}

/** The tool's fallback, labelled as one. It is held to the output contract like any result. */
export async function fallBack(tool: Tool, args: unknown, lastError: string, bounds: Bounds): Promise<Outcome> {
  const outcome = tool.fallback && (await toOutcome(tool, await tool.fallback(args), bounds));
  if (!outcome || outcome.error) throw new Error('The tool has no fallback that fits its output schema.');
  return { ...outcome, result: { fallback: true, result: outcome.result, last_error: lastError } };
}
