import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentTool, defineAgent } from 'perdure';
import { z } from 'zod';
import { mockModel, outsideTool, visit } from '../../test/support/outside-tools.mjs';

/** It reports before it acts, which is where a pause does most harm, and it ignores its signal. */
const once = (name, more) =>
  outsideTool(name, {
    effect: 'once',
    // Shorter than the defaults, so that more attempts are given up while they are still alive.
    heartbeatTimeout: '4s',
    settle: '500ms',
    retry: { initialInterval: 200 },
    async run(args, context) {
      await visit(`${name}.begin`, args, context);
      await sleep(100);
      return visit(name, args, context);
    },
    ...more,
  });
const keyed = { key: ({ id }) => id, input: z.object({ id: z.string(), memo: z.string().optional() }) };
const shared = { ...keyed, keyScope: () => 'everyone', keyGroup: 'chaos' };
/** The ledger knows such an action by its reference alone. */
const generated = z.object({ id: z.string(), reference: z.string().default(() => randomUUID()) });

const tools = [
  outsideTool('look', { effect: 'read', retry: { initialInterval: 200 } }),
  once('unkeyed'),
  once('keyed', keyed),
  once('unkeyed_reconciled', { reconciles: true }),
  once('keyed_reconciled', { ...keyed, reconciles: true }),
  once('generated_reconciled', { input: generated, reconciles: true }),
  once('shared', shared),
  once('shared_reconciled', { ...shared, reconciles: true }),
  once('approved_reconciled', { ...keyed, reconciles: true, needsApproval: true }),
  once('hanging', { timeout: '1s', key: () => new Promise(() => {}) }),
];
const agent = (name, more) => defineAgent({ name, model: mockModel(), tools, codeMode: true, ...more });
const rollover = { events: 30 };
const delegating = [...tools, agentTool(agent('helper', { rollover }))];

export default {
  agents: [
    agent('steady', { tools: delegating }),
    agent('rolling', { tools: delegating, rollover }),
    // Each worker is another release of this one.
    agent('changing', {
      tools: delegating,
      model: mockModel({ id: 'changing' }),
      instructions: `Release ${process.pid}.`,
    }),
  ],
};
