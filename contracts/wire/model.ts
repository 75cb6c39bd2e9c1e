import type { JsonObject } from '../rules/json';
import type { RetryPolicy } from '../rules/retry';
import type { Block } from './conversation';

/** US dollars for a million tokens. A missing rate is unknown, never zero. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** For a prompt of at least `from` tokens, `factor` multiplies every rate, or all but output's if that has its own. */
  longPrompt?: { from: number; factor: number; outputFactor?: number };
}

/** A model as a plan pins it. It holds no address and no credential: those stay with the worker. */
export interface ModelSpec {
  provider: string;
  id: string;
  /** A hash that tells its server from others. Plans of format 1 lack it. */
  server?: string;
  maxTokens: number;
  /** Tokens that a prompt and its reply may hold together. */
  contextWindow: number;
  retry: RetryPolicy;
  price?: Price;
  /** Whatever else shapes the provider's requests. */
  settings: JsonObject;
}

/** Tokens of one request. `input` leaves out what was read from or written to the cache. Zeros may be left out. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** Why a reply ended, in the loop's terms. */
export type Stop =
  /** The model finished its answer. */
  | 'end'
  /** It waits for the outcomes of its calls. */
  | 'calls'
  /** It ran out of output tokens. */
  | 'cut'
  /** A server tool is still at work: ask again with nothing added. */
  | 'paused'
  | 'refused'
  /** The reply cannot be used: ask again. */
  | 'discarded'
  /** The conversation no longer fits, or the provider no longer accepts it: start a new prefix. */
  | 'full'
  | 'unknown';

export interface Reply {
  content: Block[];
  stop: Stop;
  /** The provider's own words on a refusal or an unknown stop reason. */
  detail?: string;
  /** For a discarded reply: what the model is told before it is asked again. */
  advice?: string;
  tokens: Tokens;
}

/** What a request cost, or `null` when a rate that it needs is unknown. */
export function dollarsFor(tokens: Tokens, price: Price | undefined): number | null {
  const long = price?.longPrompt;
  const { factor = 1, outputFactor = factor } = long && promptTokens(tokens) >= long.from ? long : {};
  let sum = 0;
  for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) {
    if (!tokens[kind]) continue;
    const rate = price?.[kind];
    if (rate === undefined) return null;
    sum += tokens[kind] * rate * (kind === 'output' ? outputFactor : factor);
  }
  return sum / 1e6;
}

export function promptTokens({ input, cacheRead = 0, cacheWrite = 0 }: Tokens): number {
  return input + cacheRead + cacheWrite;
}

/** Whether every request to a model with this price has a known cost. */
export function isFullyPriced(price: Price | undefined): boolean {
  return price?.cacheRead !== undefined && price.cacheWrite !== undefined;
}
