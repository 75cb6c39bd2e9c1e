// Whether a small real model can use code mode. It gets one tool and no policy, to fit its window.
import { defineAgent, openai } from 'perdure';

const ORDERS = 3;
const TURNS = 3;
const WAYS = {
  'no code mode': {},
  'code mode': { codeMode: true },
  'code mode, told to use it': {
    codeMode: true,
    hint: ' Use run_program, with JavaScript that calls tools.get_order_details.',
  },
};

export async function tryLocalModel(rig, { tables, tools }, baseURL) {
  const options = { baseURL, contextWindow: 8192, maxTokens: 250, idleTimeout: '10m', extra: { temperature: 0 } };
  const orders = Object.values(tables.orders).slice(0, ORDERS);
  const task = `Look up the orders ${orders.map(({ order_id }) => order_id).join(', ')}, and give the status of each.`;
  console.log(`${task}\nThe right answer: ${orders.map(({ status }) => status).join(', ')}.`);
  const rows = {};
  for (const [way, { codeMode, hint = '' }] of Object.entries(WAYS)) {
    const agent = defineAgent({
      name: 'retail',
      model: openai('local', options),
      instructions: 'Do what the user asks, with your tools.',
      tools: tools.filter(({ name }) => name === 'get_order_details'),
      codeMode,
    });
    const { run, calls, finish } = await rig.start(agent, {
      task: task + hint,
      context: { shop: way },
      limits: { turns: TURNS },
    });
    const { status, turns, usage } = await finish();
    const transcript = await run.transcript();
    const replies = transcript.flatMap(({ role, content }) => (role === 'assistant' ? content : []));
    console.log(`\n${way}\n${transcript.map((message) => JSON.stringify(message).slice(0, 700)).join('\n')}`);
    const programs = replies.filter(({ name }) => name === 'run_program').length;
    rows[way] = { status, turns, programs, 'orders read': calls.length, usage: JSON.stringify(usage) };
  }
  return rows;
}
