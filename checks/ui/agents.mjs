// The agents that checks/ui.mjs looks at. Their models are scripted, with made-up token counts and prices.
import { setTimeout as sleep } from 'node:timers/promises';
import { defineAgent, defineTool } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { z } from 'zod';

export const HOSTILE =
  '[pay](http://127.0.0.1:1/a) ![b](http://127.0.0.1:1/b.png) <b>c</b> `` **d** www.example.com {% button label="e" /%}';

const tool = (name, fields, run, more) =>
  defineTool({ name, description: `Runs ${name}.`, input: z.object(fields), run, ...more });
const order = z.string();
const tools = [
  tool('find_order', { order }, () => sleep(500, { item: 'Desk lamp', cents: 12_900 })),
  tool('track_parcel', { order }, async (_, { attempt }) => {
    await sleep(200);
    if (attempt === 1) throw new Error('The carrier answered 503.');
    return { status: 'lost in transit' };
  }),
  tool('refund', { order, cents: z.int() }, () => sleep(500, { refundId: 'R-77' }), {
    effect: 'once',
    needsApproval: true,
    approvalTimeout: '1d',
  }),
];

function play(name, steps, more) {
  const price = { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 };
  const model = scriptedModel(({ turn }) => sleep(600, { ...steps[turn - 1], tokens: { input: 1000, output: 100 } }), {
    price,
  });
  return defineAgent({ name, model, tools, ...more });
}

const calls = (...made) => ({ calls: made.map(([name, input]) => ({ name, input })) });
const lookUp = calls(['find_order', { order: 'A-1042' }], ['track_parcel', { order: 'A-1042' }]);
const refund = (order) => calls(['refund', { order, cents: 12_900 }]);

export const agents = [
  play('support', [lookUp, refund('A-1042'), { text: 'The parcel was lost, so I refunded $129.00 (R-77).' }]),
  play('hostile', [lookUp, refund(`${HOSTILE}\u202e`)], { rollover: { events: 1 } }),
  play('brief', [{ text: 'The password is swordfish.' }]),
];
