// Measures whether a model corrects an invalid call more often from Perdure's error than from "invalid arguments".
//
//   npm run local-model
//   node bench/corrections.mjs [BASE_URL] [MODEL]
import { isDeepStrictEqual } from 'node:util';
import { callTool, defineTool, openai } from 'perdure';
import { TOOLS } from './corrections/tasks.mjs';

const [baseURL = 'http://127.0.0.1:8080/v1', id = 'local'] = process.argv.slice(2);
const model = openai(id, { baseURL, contextWindow: 8192, maxTokens: 120, extra: { temperature: 0 } });
const REPLIES = 2;
const ARMS = { structured: (error) => ({ error }), bare: () => ({ result: 'invalid arguments' }) };

/** Gives the model its invalid call and the error, until it makes a valid call, gives up, or has had its replies. */
async function correct(tool, task, first, toOutcome) {
  const messages = [{ role: 'user', text: task }];
  let call = { type: 'call', name: tool.name, input: first };
  for (let turn = 1; ; turn++) {
    const { error, text } = await callTool(tool, call.malformed?.raw ?? call.input);
    if (!error && turn === 1) throw new Error(`${JSON.stringify(first)} is a valid call.`);
    if (!error) return JSON.parse(text);
    if (turn > REPLIES) return undefined;
    const callId = `call_${turn}`;
    messages.push({ role: 'assistant', turn, content: [{ ...call, id: callId }] });
    messages.push({ role: 'tool', call: callId, ...toOutcome(error) });
    const request = {
      spec: model.spec,
      instructions: 'Do what the user asks, with your tools.',
      tools: [tool],
      messages,
    };
    const { content } = await model.reply(request, { signal: new AbortController().signal });
    call = content.find(({ type, name }) => type === 'call' && name === tool.name);
    if (process.env.VERBOSE) console.error(JSON.stringify(content));
    if (!call) return undefined;
  }
}

const rows = [];
for (const { meant, task, faults, ...definition } of TOOLS) {
  const tool = defineTool({ ...definition, run: (args) => args });
  for (const [kind, change] of faults) {
    const first = JSON.parse(JSON.stringify({ ...meant, ...change }));
    for (const [arm, toOutcome] of Object.entries(ARMS)) {
      const args = await correct(tool, task, first, toOutcome);
      rows.push({ kind, arm, valid: args !== undefined, right: isDeepStrictEqual(args, meant) });
      console.error(tool.name, JSON.stringify(rows.at(-1)));
    }
  }
}
for (const kind of ['all', ...new Set(rows.map((row) => row.kind))])
  for (const arm of Object.keys(ARMS)) {
    const own = rows.filter((row) => row.arm === arm && (kind === 'all' || row.kind === kind));
    const count = (field) => own.filter((row) => row[field]).length;
    console.log(`${kind}, ${arm}: ${count('valid')} of ${own.length} valid, ${count('right')} as meant`);
  }
