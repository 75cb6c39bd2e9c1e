import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeAttempts } from '../contracts/attempts';
import { malformedArguments } from '../contracts/errors';
import type { JsonObject } from '../contracts/json';
import { type CallError, type InlineImage, type Outcome, outcomeText } from '../contracts/outcome';
import { parseArguments } from '../contracts/parse-arguments';
import { DEFAULT_INLINE_BYTES } from '../contracts/plan';
import { schemaHint } from '../contracts/schema-hint';
import { attempt, fallBack, reconcile, toOutcome } from './attempt-tool';
import type { Bounds } from './bound-result';
import { parseCall } from './check-call';
import { planTool } from './plan-tool';
import type { RunContext, Tool, ToolContext } from './tool';

export interface CallOptions {
  context?: RunContext;
  signal?: AbortSignal;
}

export interface CallResult {
  /** What the model would read. */
  text: string;
  error?: CallError;
  images: InlineImage[];
}

/**
 * Runs one call through a tool's contract and policy in this process, with no model or server. `input` is the
 * arguments, or their JSON text. Nobody is asked for approval, no key is recorded and no large result is stored.
 */
export async function callTool(tool: Tool, input: JsonObject | string, options: CallOptions = {}): Promise<CallResult> {
  if (tool.delegate) throw new Error(`${tool.name} starts the agent ${tool.delegate.agent}, which needs a run.`);
  const call = parseArguments(typeof input === 'string' ? input : JSON.stringify(input), true);
  const parsed = call.malformed
    ? { error: malformedArguments(tool.name, call.malformed) }
    : await parseCall(tool, tool.version, call.input);
  const outcome: Outcome =
    'error' in parsed
      ? { error: { ...parsed.error, schema_hint: schemaHint(tool.inputSchema) } }
      : await attemptAll(tool, parsed.args, options);
  return { text: outcomeText(outcome), error: outcome.error, images: (outcome.images ?? []) as InlineImage[] };
}

async function attemptAll(
  tool: Tool,
  args: unknown,
  { context = {}, signal = new AbortController().signal }: CallOptions,
): Promise<Outcome> {
  const bounds: Bounds = {
    inlineBytes: DEFAULT_INLINE_BYTES,
    room: Number.POSITIVE_INFINITY,
    keep: () => Promise.reject(new Error('large results are stored only in a run')),
  };
  const call = { idempotencyKey: randomUUID(), runId: 'call', context, signal };
  const run = <Result>(number: number, work: (context: ToolContext) => Result | Promise<Result>) =>
    attempt(work, { ...call, attempt: number }, tool.policy.timeout, bounds);
  const resultOf = <Result>(ended: { value: Result } | object): Result | undefined =>
    'value' in ended ? ended.value : undefined;
  const { outcome } = await makeAttempts(planTool(tool), {
    async attempt(number) {
      const ended = await run(number, (toolContext) => tool.run(args, toolContext));
      return 'value' in ended ? { outcome: await toOutcome(tool, ended.value, bounds), attempts: number } : ended;
    },
    reconcile: async (number) =>
      resultOf(await run(number, (toolContext) => reconcile(tool, args, toolContext, bounds))),
    fallback: async (lastError) => resultOf(await run(1, () => fallBack(tool, args, lastError, bounds))),
    wait: (ms) => sleep(ms, true, { signal }),
  });
  return outcome;
}
