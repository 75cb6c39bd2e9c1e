import { z } from 'zod';
import { FIND_TOOLS, type ToolSummary } from '../../contracts/plan';
import { defineTool } from '../define-tool';
import type { Tool } from '../tool';
import { lexicalRouter } from './lexical-router';
import type { Router } from './router';

const ROUTER_TIMEOUT_MS = 30_000;

export type Rank = (query: string, k: number) => Promise<string[]>;

/** Ranks `tools` with `router`. When that fails or hangs, the lexical router answers, so that the run goes on. */
export function ranker(
  tools: readonly ToolSummary[],
  router: Router | undefined,
  warn: (message: string, cause: unknown) => void,
): Rank {
  const lexical = lexicalRouter();
  const summaries = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const known = new Set(tools.map(({ name }) => name));
  return async (query, k) => {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${ROUTER_TIMEOUT_MS / 1000} s`)), ROUTER_TIMEOUT_MS);
    });
    try {
      const names = await Promise.race([(router ?? lexical).rank(query, summaries, k), late]);
      return [...new Set(names.filter((name) => known.has(name)))].slice(0, k);
    } catch (error) {
      warn('The router failed, so tools were ranked by their words', error);
      return lexical.rank(query, summaries, k);
    } finally {
      clearTimeout(timer);
    }
  };
}

/** The built-in tool with which the model loads more of a routed catalog. */
export function findToolsTool(rank: Rank, total: number): Tool {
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
    run: async ({ query, limit }) => ({ loaded: await rank(query, limit) }),
  });
}
