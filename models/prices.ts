import type { Price } from '../contracts/model';

interface Listing extends Price {
  /** `cacheWrite` is for the five-minute cache. */
  cacheWriteHour?: number;
  contextWindow?: number;
}

// US dollars for a million tokens, as of 2026-12-25. A rate that no source gave is left out, and so is unknown.
// Sources put Sonnet's cache reads at 0.10 or 0.20: the higher is taken, so that a dollar limit errs early.
const SONNET = { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5, cacheWriteHour: 4 };

const LISTINGS = new Map<string, Listing>([
  ['claude-sonnet-5-6', { ...SONNET, contextWindow: 1_000_000 }],
  ['claude-sonnet-5-5', SONNET],
  ['claude-opus-5-6', { input: 4, output: 20, cacheRead: 0.2 }],
  ['claude-opus-5-5', { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5, cacheWriteHour: 8 }],
  ['claude-fable-5-2', { input: 8, output: 40 }],
  ['claude-fable-5-1', { input: 10, output: 50, cacheRead: 0.25, cacheWrite: 12.5, cacheWriteHour: 20 }],
  [
    'claude-haiku-5-5',
    {
      input: 0.1,
      output: 0.5,
      cacheRead: 0.01,
      cacheWrite: 0.125,
      cacheWriteHour: 0.2,
      longPrompt: { from: 100_000, factor: 5 },
    },
  ],
]);

/** What is known of an Anthropic model. Bedrock's ids match nothing, since its prices vary by region. */
export function listingOf(id: string, hourCache: boolean): { price?: Price; contextWindow?: number } {
  const listing = LISTINGS.get(id.replace(/-\d{8}$/, ''));
  if (!listing) return {};
  const { contextWindow, cacheWrite, cacheWriteHour, ...rates } = listing;
  const write = hourCache ? cacheWriteHour : cacheWrite;
  return { contextWindow, price: { ...rates, ...(write !== undefined && { cacheWrite: write }) } };
}
