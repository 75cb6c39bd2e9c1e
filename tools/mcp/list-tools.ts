import { z } from 'zod';
import type { Json } from '../../contracts/rules/json';
import type { McpSession } from './connect';

const MOST_PAGES = 1000;

// The client's own schema would refuse a whole page over one bad tool.
const PAGE = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** A server's tools, unchecked, from all its pages. */
export async function listTools(
  { client }: McpSession,
  timeout: number,
  warn: (message: string) => void,
): Promise<Json[]> {
  const pages: unknown[][] = [];
  const followed = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const page = await client.request({ method: 'tools/list', params: cursor === undefined ? {} : { cursor } }, PAGE, {
      timeout,
    });
    pages.push(page.tools);
    if (page.nextCursor == null) break;
    cursor = page.nextCursor;
    if (followed.has(cursor) || pages.length === MOST_PAGES) {
      const why = followed.has(cursor) ? 'repeated a cursor' : `has more than ${MOST_PAGES} pages`;
      warn(`its list of tools ${why}, so any later tools are missing.`);
      break;
    }
    followed.add(cursor);
  }
  return pages.flat() as Json[];
}
