// Windows and prices. They come from @pydantic/genai-prices, apart from the models that it lacks or has wrong.
import type { ModelPrice, PriceOptions } from '@pydantic/genai-prices';
import type { Price } from '../contracts/wire/model';

export interface Listing {
  price?: Price;
  contextWindow?: number;
}

const MILLION = 1_000_000;

/** As of 2026-12-26, in the library's form. Sources differ on Sonnet's cache reads, so the higher rate is taken. */
const ADDED = new Map<string, ModelPrice>([
  ['claude-sonnet-5-6', claude(2, 10, 0.2)],
  ['claude-opus-5-6', claude(4, 20, 0.2)],
  ['claude-fable-5-2', claude(8, 40, undefined)],
]);

/** Families whose window the library lacks or understates. */
const MILLION_WINDOW = /(^|\/)(deepseek-(chat|reasoner)|gemini-(2\.5|[3-9]))/;

function claude(input: number, output: number, cacheRead: number | undefined): ModelPrice {
  return {
    input_mtok: input,
    output_mtok: output,
    cache_read_mtok: cacheRead,
    cache_write_mtok: 1.25 * input,
    cache_write_1h_mtok: 2 * input,
  };
}

/** What is known of a model at `seller`, or at its maker when no seller is given. */
export function listingOf(
  id: string,
  { hourCache, ...seller }: Pick<PriceOptions, 'providerId' | 'providerApiUrl'> & { hourCache?: boolean } = {},
): Listing {
  const added = ADDED.get(id.replace(/-\d{8}$/, ''));
  if (added) return { contextWindow: MILLION, price: toPrice(added, hourCache) };

  const { calcPrice } = require('@pydantic/genai-prices') as typeof import('@pydantic/genai-prices');
  // Some rates fall at night. Workers that start at different hours must plan alike.
  const found = calcPrice({}, id, { ...seller, timestamp: new Date(new Date().setUTCHours(12)) });
  const { input_mtok } = found?.model_price ?? {};
  return {
    contextWindow: MILLION_WINDOW.test(id) ? MILLION : found?.model.context_window,
    // In the library, cached tokens with no rate of their own cost as much as others.
    price: toPrice({ cache_read_mtok: input_mtok, cache_write_mtok: input_mtok, ...found?.model_price }, hourCache),
  };
}

function toPrice(rates: ModelPrice, hourCache: boolean | undefined): Price | undefined {
  const [input, output, cacheRead, cacheWrite] = [
    rates.input_mtok,
    rates.output_mtok,
    rates.cache_read_mtok,
    hourCache ? rates.cache_write_1h_mtok : rates.cache_write_mtok,
  ].map((rate) => (typeof rate === 'object' ? rate : rate === undefined ? undefined : { base: rate, tiers: [] }));
  if (!input || !output) return undefined;
  // Of several tiers the dearest is charged from the first on, so that a dollar limit errs early.
  const factorOf = ({ base, tiers }: typeof input): number => (tiers.at(-1)?.price ?? base) / base || 1;
  const from = input.tiers[0]?.start;
  return {
    input: input.base,
    output: output.base,
    ...(cacheRead && { cacheRead: cacheRead.base }),
    ...(cacheWrite && { cacheWrite: cacheWrite.base }),
    ...(from && { longPrompt: { from, factor: factorOf(input), outputFactor: factorOf(output) } }),
  };
}
