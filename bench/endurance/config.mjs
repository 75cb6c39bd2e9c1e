import { randomBytes } from 'node:crypto';
import { defineAgent, defineTool } from 'perdure';
import { z } from 'zod';
import { mockModel, outsideTool } from '../../test/support/outside-tools.mjs';

const step = defineTool({
  name: 'step',
  description: 'Returns 2 KiB.',
  input: z.object({ n: z.int() }),
  run: ({ n }) => `finished step ${n}: ${randomBytes(1024).toString('hex')}`,
});

const dump = defineTool({
  name: 'dump',
  description: 'Returns a long text, with a needle at the given place.',
  input: z.object({ bytes: z.int(), needleAt: z.int() }),
  run({ bytes, needleAt }) {
    const text = Buffer.alloc(bytes, 'one more line of the log\n');
    text.write('needle', needleAt);
    return text.toString();
  },
});

export default {
  agents: [
    defineAgent({ name: 'turns', model: mockModel({ contextWindow: 50_000 }), tools: [step] }),
    defineAgent({ name: 'result', model: mockModel(), tools: [dump] }),
    defineAgent({
      name: 'recovery',
      model: mockModel(),
      tools: [
        outsideTool('work', { checks: true }),
        outsideTool('send', { effect: 'once' }),
        outsideTool('pay', { effect: 'once', reconciles: true }),
      ],
    }),
  ],
};
