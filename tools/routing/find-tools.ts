import { z } from 'zod';
import type { Spent } from '../../contracts/wire/activities';
import { FIND_TOOLS, type ToolSummary } from '../../contracts/wire/plan';
import { within } from '../../util/within';
import { defineTool } from '../define/define';
import type { Tool } from '../tool';
import { ToolError } from '../tool-error';
import { lexicalRouter } from './lexical-router';
import type { Router } from './router';

const ROUTER_TIMEOUT_MS = 30_000;

/** One for the process, so that runs with equal catalogs share an index. */
const lexical = lexicalRouter();

/** The names of tools to load, and what choosing them cost. */
export type Rank = (query: string, k: number) => Promise<{ loads: string[]; spent?: Spent[] }>;

/** Ranks `tools` with `router`. When that fails or hangs, the lexical router answers, so that the run goes on. */
export function ranker(
  tools: readonly ToolSummary[],
  router: Router | undefined,
  warn: (message: string, cause: unknown) => void,
): Rank {
  const summaries = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const known = new Set(tools.map(({ name }) => name));
  return async (query, k) => {
    const spent: Spent[] = [];
    const ranked = (loads: string[]) => ({ loads, spent: spent.length ? spent : undefined });
    try {
      const ranking = Promise.resolve((router ?? lexical).rank(query, summaries, k, (cost) => spent.push(cost)));
      const names = await within(ROUTER_TIMEOUT_MS, ranking, `no answer in ${ROUTER_TIMEOUT_MS / 1000} s`);
      return ranked([...new Set(names.filter((name) => known.has(name)))].slice(0, k));
    } catch (error) {
      warn('The router failed, so tools were ranked by their words', error);
      return ranked(await lexical.rank(query, summaries, k));
    }
  };
}

/** The built-in tool with which the model loads more of a routed catalog. Its activity ranks the run's own tools. */
export function findToolsTool(total: number): Tool {
  return defineTool({
    name: FIND_TOOLS,
    description:
      `You are shown only a few of the ${total} tools that you have. ` +
      'Search the rest here when none fits. The tools that it finds become callable.',
    input: z.object({
      query: z.string().min(1).max(1000).describe('What you need to do, or the name of a tool.'),
      limit: z.int().min(1).max(20).default(5).describe('How many tools to load.'),
    }),
    effect: 'read',
    run() {
      throw new ToolError('Tools can be found only within a run.');
    },
  });
}
