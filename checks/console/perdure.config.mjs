// The agents that checks/console.mjs looks at. Their model is scripted, with made-up token counts and prices.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentTool, defineAgent, defineTool, ToolError, waitFor } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { askTool } from 'perdure/tools';
import { z } from 'zod';
import { HOSTILE } from './hostile.mjs';

/** Holds until the check opens the gate, so that nothing depends on timing. */
async function pass(gate) {
  while (!existsSync(gate)) await sleep(20);
}

const order = z.string().regex(/^\d{4}$/, 'must be four digits');
const tool = (name, fields, run, more) =>
  defineTool({ name, description: `Runs ${name}.`, input: z.object(fields), effect: 'read', run, ...more });
const fail = (error) => Promise.reject(error);
const findOrder = tool('find_order', { order }, () => ({
  item: 'Desk lamp',
  history: `${'step, '.repeat(200)}THE END`,
}));
const tools = [
  findOrder,
  tool('track_parcel', { order }, (_, { attempt }) =>
    attempt === 1 ? fail(new ToolError('The carrier answered 503.', { retryable: true })) : { status: 'lost' },
  ),
  tool('check_stock', {}, () => fail(new ToolError('The warehouse answered 502.', { retryable: true })), {
    retry: { maximumAttempts: 3, initialInterval: '1h', maximumInterval: '1h' },
  }),
  tool('weigh', {}, () => pass('weighed').then(() => '2 kg')),
  tool('refund', { order, cents: z.int() }, (input) => input, { effect: 'once', needsApproval: true }),
  tool('send_voucher', { order }, () => fail(new Error('The connection closed.')), { effect: 'once' }),
  tool('await_bank', {}, () => waitFor('paid')),
  tool('echo', { text: z.string() }, ({ text }) => text, { needsApproval: true }),
  askTool(),
];

const call = (name, input = {}) => ({ calls: [{ name, input }] });
const find = call('find_order', { order: '1042' });
const PROGRAM = "await tools.find_order({ order: '1042' });\nreturn tools.policy({ task: 'Hello from a program.' });";
/** By the first word of the task. After its script, the model repeats the last message that it read. */
const SCRIPTS = {
  Investigate: [
    call('find_order', { order: '#1042' }),
    { calls: [...find.calls, ...call('track_parcel', { order: '1042' }).calls] },
    call('policy', { task: 'Find the terms.' }),
    { text: 'The parcel is **lost**.\n\n| Item | Price |\n| - | -: |\n| Desk lamp | $129 |' },
  ],
  Stream: [{ text: 'First half, | second half.', calls: [...find.calls, ...call('weigh').calls] }],
  Find: [find],
  Program: [call('run_program', { code: PROGRAM })],
  Stock: [call('check_stock')],
  Refund: [call('refund', { order: '1042', cents: 12_900 })],
  Choose: [call('ask_user', { question: 'Refund or voucher?', choices: ['Refund', 'Voucher'] })],
  Ask: [call('ask_user', { question: 'Which address?' })],
  Voucher: [call('send_voucher', { order: '1042' })],
  Bank: [call('await_bank')],
  Hostile: [{ text: HOSTILE, ...call('echo', { text: `${HOSTILE}\u202e` }) }, call('ask_user', { question: HOSTILE })],
};

const scripted = scriptedModel(
  ({ messages, turn }) => {
    const last = messages.at(-1);
    const repeated = { text: `Read: ${last.text ?? JSON.stringify(last.result ?? last.error).slice(0, 300)}` };
    const step = SCRIPTS[messages[0].text.split(' ')[0]]?.[turn - 1] ?? repeated;
    return { ...step, tokens: { input: 1000 * turn, output: 100 } };
  },
  { price: { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 } },
);

/** Stops in mid-reply where the text has ` | ` and calls follow. */
const model = {
  spec: scripted.spec,
  async reply(request, { signal, onText, onThinking, onArguments }) {
    const reply = await scripted.reply(request, { signal });
    const [{ text = '' }, firstCall] = reply.content;
    if (!firstCall || !text.includes(' | ')) return reply;
    onThinking?.('Weighing it up.');
    onText?.(text.split(' | ')[0]);
    onArguments?.(firstCall, '{"order":"10');
    await pass('written');
    return reply;
  },
};

const policy = defineAgent({ name: 'policy', description: 'Knows the terms.', model, tools: [findOrder] });
const desk = defineAgent({
  name: 'desk',
  instructions: 'Help with orders.',
  codeMode: true,
  model,
  tools: [...tools, agentTool(policy)],
});

export default { agents: [desk, policy] };
