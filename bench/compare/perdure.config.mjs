// Perdure's side of the benchmark, with default settings.
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic, defineAgent, defineTool } from 'perdure';
import { z } from 'zod';
import { API_KEY, INSTRUCTIONS, MODEL, record, SLOW, TOOL } from './workload.mjs';

const agent = (name, tool) =>
  defineAgent({
    name,
    model: anthropic(MODEL, { apiKey: API_KEY, baseURL: process.env.MOCK_URL }),
    instructions: INSTRUCTIONS,
    tools: [
      defineTool({ ...TOOL, input: z.object({ number: z.int() }), run: ({ number }) => record(number), ...tool }),
    ],
  });

export default {
  agents: [
    agent('reader'),
    agent('quick', { effect: 'read', quick: true }),
    agent('asker', { needsApproval: true }),
    agent('dawdler', { timeout: '1m', run: ({ number }) => sleep(2 * SLOW.ms, record(number)) }),
  ],
};
