import { jsonBytes } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import { type Failure, outputViolation } from '../../contracts/rules/wording';
import type { Outcome } from '../../contracts/wire/outcome';
import type { WaitRequest } from '../../contracts/wire/wait';
import { type Bounds, boundImages } from '../result/bound';
import { toContent } from '../result/content';
import { screenFailure, screenResult } from '../result/screen';
import type { RunningContext, Tool, ToolContext } from '../tool';
import { isToolError } from '../tool-error';
import { waitIn } from '../wait-for';

const DETAIL_BYTES = 16 * 1024;

/**
 * Runs a tool's function within `timeout`. When time is up or the signal aborts, it stops waiting, since a function
 * may ignore both. An abort is thrown as its reason, and anything else that goes wrong is a `Failure`.
 */
export async function attempt<Result>(
  work: (context: ToolContext) => Result | Promise<Result>,
  context: RunningContext,
  timeout: number,
  bounds: Bounds,
  onError: (thrown: unknown) => void,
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
    if (!stop.signal.aborted) onError(thrown);
    const failure = { message: clip(messageOf(thrown), MAX.errorChars), attempt: context.attempt, retryable: true };
    if (stop.signal.aborted) return { ...failure, type: 'TimedOut' };
    // An error's words reach the model as a result's do.
    const screened = await screenFailure(messageOf(thrown), isToolError(thrown) ? thrown.details : undefined, bounds);
    if (!isToolError(thrown)) return { ...failure, type: 'Threw', ...screened };
    const { retryable, retryAfterMs, details } = thrown;
    return {
      ...failure,
      type: 'Declined',
      retryable,
      retryAfterMs,
      ...(screened ?? (await boundDetails(details, bounds))),
    };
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
    if (parsed.ok) return await screenResult(tool.name, effect, toContent(parsed.value), bounds);
    const errors = bounds.screen ? parsed.errors.map(({ field, issue }) => ({ field, issue })) : parsed.errors;
    return { error: outputViolation(tool.name, effect, errors) };
  } catch (thrown) {
    const issue = bounds.screen ? 'could not be checked' : clip(messageOf(thrown), 500);
    return { error: outputViolation(tool.name, effect, [{ field: '(root)', issue }]) };
  }
}

/** What `reconcile` found. Anything but a plain yes or no throws, since a guess here could repeat the effect. */
export async function reconcile(
  tool: Tool,
  args: unknown,
  context: ToolContext,
  bounds: Bounds,
): Promise<{ outcome?: Outcome; wait?: WaitRequest }> {
  const found = await tool.reconcile?.(args, context);
  if (found?.applied === false) return {};
  const wait = found?.applied === true ? waitIn(found.result) : undefined;
  if (wait) return { wait };
  if (found?.applied === true) return { outcome: await toOutcome(tool, found.result, bounds) };
  throw new Error('reconcile must return { applied: false } or { applied: true, result }.');
}

/** The tool's fallback, labelled as one. It is held to the output contract like any result. */
export async function fallBack(tool: Tool, args: unknown, lastError: string, bounds: Bounds): Promise<Outcome> {
  const outcome = tool.fallback && (await toOutcome(tool, await tool.fallback(args), bounds));
  if (!outcome || outcome.error) throw new Error('The tool has no fallback that fits its output schema.');
  return { ...outcome, result: { fallback: true, result: outcome.result, last_error: lastError } };
}
