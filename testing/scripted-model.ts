import { z } from 'zod';
import type { JsonObject } from '../contracts/rules/json';
import type { RetryOptions } from '../contracts/rules/retry';
import { clip, messageOf } from '../contracts/rules/text';
import type { Block } from '../contracts/wire/conversation';
import type { ModelSpec, Price, Reply, Stop, Tokens } from '../contracts/wire/model';
import { outcomeText } from '../contracts/wire/outcome';
import { type Model, ModelError } from '../index';
import { retry as retrySchema, settings, whole } from '../util/option-schemas';
import { parseOptions } from '../util/options';
import { parseArguments } from '../util/parse-arguments';

/** What a scripted model was asked. */
export type ScriptedRequest = Parameters<Model['reply']>[0] & {
  /** The number of this reply in its conversation, from 1. A compaction starts it again. */
  turn: number;
  /** What the model reads of each call so far: parsed when it is JSON, else the text. */
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into results of every shape
  outcomes: any[];
};

/** One reply. Text alone is a final answer. */
export interface ScriptedStep {
  text?: string;
  /** `raw` is the arguments as text, in place of `input`, for a call that is no valid JSON. */
  calls?: { name: string; input?: JsonObject; raw?: string; id?: string }[];
  /** Default: `calls` when there are calls, else `end`. */
  stop?: Stop;
  tokens?: Tokens;
  /** Fails the request instead. */
  error?: ModelError;
}

/** A step, or a function that looks at the request first. What it throws, such as a failed `expect`, fails the test. */
export type ScriptEntry = ScriptedStep | ((request: ScriptedRequest) => ScriptedStep | Promise<ScriptedStep>);

/** What `scriptedModel` gives. */
export interface ScriptedModel extends Model {
  /** The latest 100. */
  readonly requests: ScriptedRequest[];
  /** Throws if a request was unexpected, a step threw or a step was never used. */
  assertDone(): void;
}

/** The options of `scriptedModel`. */
export type ScriptedModelOptions = Partial<Pick<ModelSpec, 'id' | 'contextWindow' | 'price'>> & {
  retry?: RetryOptions;
};

const KEPT_REQUESTS = 100;
const OPTIONS = settings({
  id: z.string().default('scripted'),
  contextWindow: whole(1).default(200_000),
  price: z.custom<Price>().default({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }),
  retry: retrySchema({
    maximumAttempts: 3,
    initialInterval: 10,
    backoffCoefficient: 1,
    maximumInterval: 10,
    jitter: 0,
  }),
});

/** A model that plays a list of steps, one a request, or answers every request by a function. No real model is asked. */
export function scriptedModel(
  script: ScriptEntry[] | Exclude<ScriptEntry, ScriptedStep>,
  options: ScriptedModelOptions = {},
): ScriptedModel {
  const { id, contextWindow, price, retry } = parseOptions(OPTIONS, options, 'scriptedModel');
  const requests: ScriptedRequest[] = [];
  const faults: unknown[] = [];
  let used = 0;

  async function nextStep(request: ScriptedRequest): Promise<ScriptedStep> {
    const entry = Array.isArray(script) ? script[used++] : script;
    try {
      if (entry) return typeof entry === 'function' ? await entry(request) : entry;
      const last = clip(JSON.stringify(request.messages.at(-1)), 1000);
      throw new Error(
        `The scripted model has ${script.length} steps, but got request ${used}. Its last message: ${last}`,
      );
    } catch (fault) {
      faults.push(fault);
      throw new ModelError(messageOf(fault), { retryable: false });
    }
  }

  return {
    spec: {
      provider: 'scripted',
      id,
      maxTokens: Math.ceil(contextWindow / 10),
      contextWindow,
      retry,
      price,
      settings: {},
    },
    takesDocuments: true,
    requests,
    async reply(given, { onText }) {
      const request = toScriptedRequest(given);
      if (requests.push(request) > KEPT_REQUESTS) requests.shift();
      const step = await nextStep(request);
      if (step.error) throw step.error;
      if (step.text) onText?.(step.text);
      return toReply(step, request.turn);
    },
    assertDone() {
      if (faults.length) throw faults[0];
      if (Array.isArray(script) && used < script.length)
        throw new Error(`The scripted model has ${script.length} steps, but the run used only ${used}.`);
    },
  };
}

function toScriptedRequest(request: Parameters<Model['reply']>[0]): ScriptedRequest {
  const parse = (text: string): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  };
  return {
    ...request,
    turn: request.messages.filter((message) => message.role === 'assistant' && message.turn > 0).length + 1,
    get outcomes() {
      return request.messages.flatMap((message) => (message.role === 'tool' ? [parse(outcomeText(message))] : []));
    },
  };
}

function toReply({ text, calls = [], stop, tokens = { input: 0, output: 0 } }: ScriptedStep, turn: number): Reply {
  const content: Block[] = calls.map(({ name, input = {}, raw, id }, index) => ({
    type: 'call',
    id: id ?? `call_${turn}_${index}`,
    name,
    ...(raw === undefined ? { input } : parseArguments(raw, true)),
  }));
  if (text) content.unshift({ type: 'text', text });
  return { content, stop: stop ?? (calls.length ? 'calls' : 'end'), tokens };
}
