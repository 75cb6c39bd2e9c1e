import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeAttempts } from '../../contracts/rules/attempts';
import type { JsonObject } from '../../contracts/rules/json';
import { hintForFaults } from '../../contracts/rules/schema-hint';
import { malformedArguments } from '../../contracts/rules/wording';
import { type CallError, type InlineImage, type Outcome, outcomeText } from '../../contracts/wire/outcome';
import { DEFAULT_INLINE_BYTES } from '../../contracts/wire/plan';
import { refuseUnknownSettings } from '../../util/options';
import { parseArguments } from '../../util/parse-arguments';
import { planTool } from '../define/plan';
import type { Bounds } from '../result/bound';
import type { ErrorSource, RunContext, Tool, ToolContext } from '../tool';
import { waitIn } from '../wait-for';
import { attempt, fallBack, reconcile, toOutcome } from './attempt';
import { parseCall } from './parse';

/** The options of `callTool`. */
export interface CallOptions {
  context?: RunContext;
  signal?: AbortSignal;
  /** Gets what the tool's own code throws, with its stack. */
  onError?(error: unknown, where: { tool: string; source: ErrorSource; attempt: number }): void;
}

/** What `callTool` gives. */
export interface CallResult {
  /** What the model would read. */
  text: string;
  error?: CallError;
  images: InlineImage[];
}

/**
 * Runs one call through a tool's contract and policy in this process, with no model or server. `input` is the
 * arguments, or their JSON text. Nobody is asked for approval, no key is recorded and no large result is stored.
 * A call that would wait ends at once, with `would_wait_for` as its result.
 */
export async function callTool(tool: Tool, input: JsonObject | string, options: CallOptions = {}): Promise<CallResult> {
  refuseUnknownSettings(options, ['context', 'signal', 'onError'], 'callTool');
  if (tool.delegate) throw new Error(`${tool.name} starts the agent ${tool.delegate.agent}, which needs a run.`);
  const call = parseArguments(typeof input === 'string' ? input : JSON.stringify(input), true);
  const parsed = call.malformed
    ? { error: malformedArguments(tool.name, call.malformed) }
    : await parseCall(tool, tool.version, call.input);
  if ('thrown' in parsed) options.onError?.(parsed.thrown, { tool: tool.name, source: 'input', attempt: 1 });
  const outcome: Outcome =
    'error' in parsed
      ? {
          error: {
            ...parsed.error,
            schema_hint: 'thrown' in parsed ? undefined : hintForFaults(tool.inputSchema, parsed.error.field_errors),
          },
        }
      : await attemptAll(tool, parsed.args, options);
  return { text: outcomeText(outcome), error: outcome.error, images: (outcome.images ?? []) as InlineImage[] };
}

async function attemptAll(
  tool: Tool,
  args: unknown,
  { context = {}, signal = new AbortController().signal, onError }: CallOptions,
): Promise<Outcome> {
  const bounds: Bounds = {
    inlineBytes: DEFAULT_INLINE_BYTES,
    room: Number.POSITIVE_INFINITY,
    keep: () => Promise.reject(new Error('large results are stored only in a run')),
  };
  const call = { idempotencyKey: randomUUID(), runId: 'call', context, signal, progress() {} };
  const run = <Result>(source: ErrorSource, number: number, work: (context: ToolContext) => Result | Promise<Result>) =>
    attempt(work, { ...call, attempt: number }, tool.policy.timeout, bounds, (thrown) =>
      onError?.(thrown, { tool: tool.name, source, attempt: number }),
    );
  const resultOf = <Result>(ended: { value: Result } | object): Result | undefined =>
    'value' in ended ? ended.value : undefined;
  const { outcome } = await makeAttempts(planTool(tool), {
    async attempt(number) {
      const ended = await run('run', number, (toolContext) => tool.run(args, toolContext));
      if (!('value' in ended)) return ended;
      const wait = waitIn(ended.value);
      return wait
        ? { wait, attempts: number }
        : { outcome: await toOutcome(tool, ended.value, bounds), attempts: number };
    },
    awaitResult: async ({ wait, attempts }) => ({ outcome: { result: { would_wait_for: wait } }, attempts }),
    reconcile: async (number) =>
      resultOf(await run('reconcile', number, (toolContext) => reconcile(tool, args, toolContext, bounds))),
    fallback: async (lastError) => resultOf(await run('fallback', 1, () => fallBack(tool, args, lastError, bounds))),
    wait: (ms) => sleep(ms, true, { signal }),
  });
  return outcome;
}
