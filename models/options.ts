import { type Duration, toMs } from '../contracts/duration';
import { isJsonObject, type JsonObject } from '../contracts/json';
import type { ModelSpec, Price } from '../contracts/model';
import { type RetryOptions, type RetryPolicy, toRetryPolicy } from '../contracts/retry';
import { nearestFirst } from '../contracts/text';

/** What every provider takes. */
export interface ModelOptions {
  /** Default: 400 attempts, 1 s doubling to 60 s, which rides out about 6.5 hours. */
  retry?: RetryOptions;
  /** The most tokens in one reply, thinking included. */
  maxTokens?: number;
  /** Tokens that a prompt and its reply may hold together. A run compacts its conversation to stay inside. */
  contextWindow?: number;
  /** US dollars for a million tokens. It replaces the built-in price. */
  price?: Price;
  apiKey?: string;
  baseURL?: string;
  /** How long the provider may stay silent before the attempt is given up. Default: 5 minutes. */
  idleTimeout?: Duration;
  /** More fields for each request's body. They are stored in the run's history. */
  extra?: JsonObject;
}

/** What a provider adds to the common options, and its defaults for one model. */
interface Provider {
  name: string;
  /** Its own options, each with the values that it takes, or `undefined` for one that it checks itself. */
  options: Record<string, readonly unknown[] | undefined>;
  /** Request fields that `extra` may not set. */
  reserved: readonly string[];
  maxTokens: number;
  contextWindow: number;
  price?: Price;
  settings: object;
}

const COMMON = ['retry', 'maxTokens', 'contextWindow', 'price', 'client', 'apiKey', 'baseURL', 'idleTimeout', 'extra'];
const RETRY: RetryPolicy = {
  maximumAttempts: 400,
  initialInterval: 1000,
  backoffCoefficient: 2,
  maximumInterval: 60_000,
  jitter: 0.2,
};
const SECRET_FIELD = /^(authorization(_token)?|(x-)?api[-_]?key|access_token|password|secret)$/i;
const DAY_MS = 86_400_000;

export function labelOf({ provider, id }: { provider: string; id: unknown }): string {
  return `${provider}('${String(id)}')`;
}

/** Checks a model's options and splits them into what a plan pins and what stays with the worker. */
export function readOptions(
  provider: Provider,
  id: string,
  options: ModelOptions & { client?: unknown },
): { spec: ModelSpec; idleMs: number } {
  const label = labelOf({ provider: provider.name, id });
  const refuse = (problem: string): never => {
    throw new Error(`${label}: ${problem}.`);
  };
  checkNames(provider, options, refuse);
  checkConnection(options, refuse);

  const { contextWindow = provider.contextWindow, price = provider.price, extra } = options;
  const { maxTokens = Math.min(provider.maxTokens, Math.ceil(contextWindow / 4)) } = options;
  for (const [name, value] of Object.entries({ contextWindow, maxTokens }))
    if (!Number.isSafeInteger(value) || value < 1) refuse(`${name} must be a whole number of tokens, at least 1`);
  if (maxTokens >= contextWindow)
    refuse(`maxTokens leaves no room for a prompt in a contextWindow of ${contextWindow}. Change one of the two`);
  if (price !== undefined && !isPrice(price))
    refuse('price must be { input, output, cacheRead?, cacheWrite?, longPrompt? }, in dollars for a million tokens');
  const idleMs = toMs(options.idleTimeout ?? '5m', `${label}: idleTimeout`);
  if (idleMs < 1 || idleMs > DAY_MS) refuse('idleTimeout must be from 1 ms to 1 day');

  if (extra !== undefined && !isJsonObject(extra)) refuse('extra must be an object of request fields');
  const taken = provider.reserved.find((field) => extra?.[field] !== undefined);
  if (taken) refuse(`extra.${taken} is set by Perdure, from the agent and the other options. Remove it`);
  const settings = JSON.stringify({ ...provider.settings, extra }, (field, value: unknown) =>
    typeof value === 'string' && SECRET_FIELD.test(field)
      ? refuse(`${field} would be stored in each run's history. Add it in a client of your own`)
      : value,
  );

  const retry = toRetryPolicy(options.retry, RETRY, label);
  const spec = { provider: provider.name, id, maxTokens, contextWindow, retry, ...(price && { price }) };
  return { spec: { ...spec, settings: JSON.parse(settings) as JsonObject }, idleMs };
}

/** Runs before a provider reads its arguments, which plain JavaScript can get wrong. */
export function checkArguments(provider: string, id: unknown, options: unknown): void {
  if (typeof id !== 'string' || !id.trim() || !isJsonObject(options))
    throw new Error(`${provider}() takes a model's id as text, then an optional object of options.`);
}

function checkNames(provider: Provider, options: object, refuse: (problem: string) => never): void {
  const known = [...COMMON, ...Object.keys(provider.options)];
  for (const [name, value] of Object.entries(options)) {
    if (!known.includes(name))
      refuse(`${name} is no option. Use ${nearestFirst(name, known).join(', ')}; other request fields go in extra`);
    const allowed = provider.options[name];
    if (allowed && value !== undefined && !allowed.includes(value))
      refuse(`${name} must be one of ${allowed.join(', ')}`);
  }
}

// These messages quote no value: a key can sit in an address too.
function checkConnection(options: ModelOptions & { client?: unknown }, refuse: (problem: string) => never): void {
  const { client, apiKey, baseURL } = options;
  if (client && (apiKey || baseURL)) refuse('a client has its own key and address. Set apiKey and baseURL on it');
  if (apiKey !== undefined && typeof apiKey !== 'string') refuse('apiKey must be text');
  if (baseURL === undefined) return;
  const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    refuse('baseURL must be an address that starts with http:// or https://');
  if (url.username || url.password) refuse('baseURL cannot hold a user or a password. Use apiKey, or your own client');
}

function isPrice(price: Price): boolean {
  if (!isJsonObject(price as unknown)) return false;
  const { input, output, cacheRead = 0, cacheWrite = 0, longPrompt = { from: 0, factor: 1 }, ...rest } = price;
  const numbers = [input, output, cacheRead, cacheWrite, longPrompt?.from, longPrompt?.factor];
  return !Object.keys(rest).length && numbers.every((value) => Number.isFinite(value) && value >= 0);
}
