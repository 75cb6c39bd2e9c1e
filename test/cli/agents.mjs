// The config of the CLI's tests. Its model is the scripted API, and its tools note each attempt in ledger.jsonl.
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentTool, anthropic, defineAgent, defineTool, ToolError } from 'perdure';
import { z } from 'zod';

function tool(name, input, run, more = {}) {
  return defineTool({
    name,
    description: `Runs ${name} for a test.`,
    input: z.object(input),
    retry: { initialInterval: 10 },
    ...more,
    run(args, context) {
      appendFileSync('ledger.jsonl', `${JSON.stringify({ tool: name, args, run: context.runId, pid: process.pid })}\n`);
      return run(args, context);
    },
  });
}

const tools = [
  tool('add', { a: z.number(), b: z.number() }, ({ a, b }) => a + b),
  tool('pay', { cents: z.int() }, ({ cents }) => `paid ${cents}`, { effect: 'once', needsApproval: () => true }),
  tool('big', {}, () => 'x'.repeat(200_000)),
  tool('gate', { file: z.string() }, async ({ file }, { signal }) => {
    while (!existsSync(file)) await sleep(25, undefined, { signal });
    return 'open';
  }),
  tool('flaky', {}, (_, { attempt }) => {
    if (attempt === 1) throw new ToolError('503 from upstream', { retryAfter: '1s' });
    return 'ok';
  }),
  tool(
    'lossy',
    {},
    () => {
      throw new Error('The line went dead.');
    },
    { effect: 'once' },
  ),
  tool('sloppy', {}, (_, { context }) => {
    console.log('chatter from a tool');
    void Promise.reject(new Error('nobody awaited this'));
    return context;
  }),
];

const model = anthropic('scripted');
const clerk = agentTool(defineAgent({ name: 'clerk', description: 'Does a part of the task.', model, tools }));

export default {
  agents: [defineAgent({ name: 'helper', model, tools: [...tools, clerk], rollover: { events: 20 } })],
};
