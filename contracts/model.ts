import type { Block } from './conversation';
import type { JsonObject } from './json';
import type { RetryPolicy } from './retry';

/** US dollars for a million tokens. A missing rate is unknown, never zero. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Multiplies every rate for a request whose prompt has at least `from` tokens. */
  longPrompt?: { from: number; factor: number };
}

/** A model as a plan pins it. It holds no address and no credential: those stay with the worker. */
export interface ModelSpec {
  provider: string;
  id: string;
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
  /** The provider says not to use this reply. */
  | 'discarded'
  /** The conversation no longer fits, or the provider no longer accepts it: start a new prefix. */
  | 'full'
  | 'unknown';

export interface Reply {
  content: Block[];
  stop: Stop;
  /** The provider's own words on a refusal or an unknown stop reason. */
  detail?: string;
  tokens: Tokens;
}

/** What a request cost, or `null` when a rate that it needs is unknown. */
export function dollarsFor(tokens: Tokens, price: Price | undefined): number | null {
  let sum = 0;
  for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) {
    if (!tokens[kind]) continue;
    const rate = price?.[kind];
    if (rate === undefined) return null;
    sum += tokens[kind] * rate;
  }
  const long = price?.longPrompt;
  return (sum / 1e6) * (long && promptTokens(tokens) >= long.from ? long.factor : 1);
}

export function promptTokens({ input, cacheRead = 0, cacheWrite = 0 }: Tokens): number {
  return input + cacheRead + cacheWrite;
}

/** Whether every request to a model with this price has a known cost. */
export function isFullyPriced(price: Price | undefined): boolean {
  return price?.cacheRead !== undefined && price.cacheWrite !== undefined;
}
