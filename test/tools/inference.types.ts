// Never run: types.test.ts has tsc check it.
import { z } from 'zod';
import { defineTool } from '../../tools/define/define';
import { mcpTools } from '../../tools/mcp/mcp-tools';
import { image, imageSchema } from '../../tools/result/image';
import type { Tool } from '../../tools/tool';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...same: Same<Actual, Expected> extends true ? [] : [never]
) => true;

const input = z.object({ order: z.string().transform(Number), cents: z.int().default(0), note: z.string().optional() });
const output = z.object({ id: z.string(), at: z.date(), tries: z.int().default(1) });
type Args = { order: number; cents: number; note?: string | undefined };
const base = { name: 'refund', description: 'Refunds.', input };
const result = { id: 'r', at: new Date() };

const refund = defineTool({
  ...base,
  output,
  effect: 'once',
  key: (args) => is<Args>()(args) && args.order,
  needsApproval: (args) => is<Args>()(args),
  fallback: (args) => is<Args>()(args) && result,
  reconcile: async (args) => (args.cents ? { applied: true, result } : { applied: false }),
  compensate: (_, recorded) => is<{ id: string; at: string; tries: number }>()(recorded),
  run: async (args, { attempt }) => is<Args>()(args) && is<number>()(attempt) && result,
});
const untyped = defineTool({
  ...base,
  fallback: (args) => is<Args>()(args),
  compensate: (_, recorded) => is<unknown>()(recorded),
  run() {},
});
const drawn = defineTool({ ...base, output: imageSchema(), run: () => image('', 'image/png') });
const literal = defineTool({
  ...base,
  output: z.object({ state: z.enum(['sent']) }),
  fallback: { state: 'sent' },
  run: async (_) => ({ state: 'sent' }),
});
export const tools: Tool[] = [refund, untyped, drawn, literal, defineTool({ ...base, fallback: [], run: () => 1 })];

// @ts-expect-error: the assertion itself can fail
is<string>()(1);
// @ts-expect-error: no such argument
defineTool({ ...base, run: ({ amount }) => amount });
// @ts-expect-error: run breaks the output
defineTool({ ...base, output, run: () => ({ id: 1 }) });
// @ts-expect-error: the fallback breaks the output
defineTool({ ...base, output, fallback: { id: 1 }, run: () => result });
// @ts-expect-error: reconcile breaks the output
defineTool({ ...base, output, reconcile: () => ({ applied: true, result: 1 }), run: () => result });
// @ts-expect-error: no such setting
defineTool({ ...base, timeoutMs: 5, run: () => 1 });

mcpTools({
  name: 'a',
  command: 'a',
  tools: { move: { key: ({ path }) => String(path), fallback: ({ path }) => path } },
});
// @ts-expect-error: one transport only
mcpTools({ name: 'a', command: 'a', url: 'b' });
