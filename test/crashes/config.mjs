import { agentTool, defineAgent } from 'perdure';
import { z } from 'zod';
import { mockModel, outsideTool } from '../support/outside-tools.mjs';

const tools = [
  outsideTool('work', { retry: { maximumAttempts: 5 } }),
  outsideTool('checked', { checks: true }),
  outsideTool('gate', { needsApproval: true }),
  outsideTool('fatal', { input: z.object({ id: z.string().refine((id) => id !== 'poison' || process.exit(9)) }) }),
  outsideTool('stray', {
    run: () =>
      void setTimeout(() => {
        throw new Error('nobody catches this');
      }),
  }),
  outsideTool('send', { effect: 'once' }),
  outsideTool('pay', { effect: 'once', key: ({ id }) => id, reconciles: true }),
];
const agent = (name, more) => defineAgent({ name, model: mockModel(), tools, ...more });
// A new execution for every turn.
const rollover = { events: 1 };

export default {
  agents: [
    agent('plain'),
    agent('rolling', { rollover }),
    agent('typed', { rollover, output: z.object({ total: z.int() }) }),
    agent('boss', { rollover, tools: [...tools, agentTool('rolling')] }),
  ],
};
