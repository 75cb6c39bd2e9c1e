import { jsonBytes } from './json';
import { MAX } from './sizes';

/** A part of a list that may be too large for one payload. */
export interface Page<Item> {
  items: Item[];
  /** The length of the whole list. */
  total: number;
}

/** As many items from `from` on as fit one payload, and at least one. */
export function takePage<Item>(list: readonly Item[], from: number): Page<Item> {
  let end = from;
  for (let bytes = 0; end < list.length; end++) {
    bytes += jsonBytes(list[end]) + 1;
    if (bytes > MAX.pageBytes && end > from) break;
  }
  return { items: list.slice(from, end), total: list.length };
}

/** Reads a list from `from` to its end. */
export async function readPages<Item>(fetch: (from: number) => Promise<Page<Item>>, from = 0): Promise<Item[]> {
  const items: Item[] = [];
  for (;;) {
    const page = await fetch(from + items.length);
    for (const item of page.items) items.push(item);
    if (!page.items.length || from + items.length >= page.total) return items;
  }
}
