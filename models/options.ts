import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Duration } from '../contracts/rules/duration';
import { isJsonObject, type JsonObject } from '../contracts/rules/json';
import type { RetryOptions } from '../contracts/rules/retry';
import type { ModelSpec, Price } from '../contracts/wire/model';
import { duration, type Fields, retry, settings, whole } from '../util/option-schemas';
import { withoutUndefined } from '../util/options';

/**
 * What every provider takes. `apiKey`, `baseURL`, `client` and `idleTimeout` stay with the worker, and can change at
 * any deploy. The rest is stored in a run's plan.
 */
export interface ModelOptions {
  /** Default: 400 attempts, 1 s doubling to 60 s, which rides out about 6.5 hours. */
  retry?: RetryOptions;
  /**
   * The most tokens in one reply, thinking included. Default: 32,000 on Anthropic and in a window over 200,000 on
   * OpenAI, 4,096 for a local model, else 16,384; but at most a quarter of the window.
   */
  maxTokens?: number;
  /**
   * Tokens that a prompt and its reply may hold together. A run compacts its conversation to stay inside. Default: as
   * listed, else 200,000 on Anthropic, 32,768 for a local model at a private address, or 128,000.
   */
  contextWindow?: number;
  /** US dollars for a million tokens, in place of the built-in price. Give `cacheWrite` for your cache duration. */
  price?: Price;
  /** Default: ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN; or OPENAI_API_KEY, unless `baseURL` is given. */
  apiKey?: string;
  /** Default: ANTHROPIC_BASE_URL or OPENAI_BASE_URL, else the provider's. */
  baseURL?: string;
  /**
   * How long the provider may stay silent before the attempt is given up. Default: 5 minutes. That is also the limit of
   * Node's `fetch`, so a longer one needs a `client` with its own dispatcher.
   */
  idleTimeout?: Duration;
  /** More fields for each request's body. They are stored in history, so a field named like a secret is refused. */
  extra?: JsonObject;
}

const rate = z.number().min(0);

/** The schemas of `ModelOptions`. Their messages quote no value: a key can sit in an address too. */
export const MODEL_OPTIONS = {
  retry: retry({
    maximumAttempts: 400,
    initialInterval: 1000,
    backoffCoefficient: 2,
    maximumInterval: 60_000,
    jitter: 0.2,
  }),
  maxTokens: whole(1).optional(),
  contextWindow: whole(1).optional(),
  price: settings({
    input: rate,
    output: rate,
    cacheRead: rate.optional(),
    cacheWrite: rate.optional(),
    longPrompt: settings({ from: rate, factor: rate, outputFactor: rate.optional() }).optional(),
  } satisfies Fields<Price>).optional(),
  apiKey: z.string().optional(),
  baseURL: z
    .string()
    .refine(
      (url) => /^\s*https?:/i.test(url) && URL.canParse(url),
      'must be an address that starts with http:// or https://',
    )
    .refine((url) => !/\/\/[^/]*@/.test(url), 'cannot hold a user or a password. Use apiKey, or your own client')
    .optional(),
  idleTimeout: duration({ min: '1 ms', max: '1 day' }).prefault('5m'),
  extra: z.custom<JsonObject>(isJsonObject, 'must be an object of request fields').optional(),
} satisfies Fields<ModelOptions>;

type CheckedOptions = z.output<z.ZodObject<typeof MODEL_OPTIONS>> & { client?: unknown };

/** A provider's defaults for one model, and what else its plan pins. */
interface Defaults extends Pick<ModelSpec, 'provider' | 'id' | 'maxTokens' | 'contextWindow' | 'price'> {
  /** Where its requests go. */
  address: string;
  /** Request fields that `extra` may not set. */
  reserved: readonly string[];
  settings: object;
}

const SECRET_FIELD = /^(authorization(_token)?|(x-)?api[-_]?key|access_token|password|secret)$/i;

export function labelOf({ provider, id }: { provider: string; id: string }): string {
  return `${provider}('${id}')`;
}

/** The label of a model that is being defined. Plain JavaScript can get the arguments wrong. */
export function labelFor(provider: string, id: unknown, options: unknown): string {
  if (typeof id === 'string' && id.trim() && isJsonObject(options)) return labelOf({ provider, id });
  throw new Error(`${provider}() takes a model's id as text, then an optional object of options.`);
}

/** What a plan pins of a model. Its key and its address stay with the worker. */
export function toSpec(defaults: Defaults, options: CheckedOptions): ModelSpec {
  const { provider, id, address } = defaults;
  const refuse = (problem: string): never => {
    throw new Error(`${labelOf(defaults)}: ${problem}.`);
  };
  const { contextWindow = defaults.contextWindow, price = defaults.price, extra, retry: policy } = options;
  const { maxTokens = Math.min(defaults.maxTokens, Math.ceil(contextWindow / 4)) } = options;
  if (maxTokens >= contextWindow)
    refuse(`maxTokens leaves no room for a prompt in a contextWindow of ${contextWindow}. Change one of the two`);
  if (options.client && (options.apiKey || options.baseURL))
    refuse('a client has its own key and address. Set apiKey and baseURL on it');

  const taken = defaults.reserved.find((field) => extra?.[field] !== undefined);
  if (taken) refuse(`extra.${taken} is set by Perdure, from the agent and the other options. Remove it`);
  const stored = JSON.stringify({ ...defaults.settings, extra }, (field, value: unknown) =>
    typeof value === 'string' && SECRET_FIELD.test(field)
      ? refuse(`${field} would be stored in each run's history. Add it in a client of your own`)
      : value,
  );
  return {
    provider,
    id,
    server: createHash('sha256').update(address.replace(/\/+$/, '')).digest('base64url').slice(0, 8),
    maxTokens,
    contextWindow,
    retry: policy,
    ...(price && { price: withoutUndefined(price) }),
    settings: JSON.parse(stored) as JsonObject,
  };
}
