// Serves recorded Anthropic responses to the built package on loopback, and checks how each is read and echoed.
// Usage: node checks/anthropic-data.mjs DIR, where DIR holds index.json, messages/, streams/ and errors/.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

const [dir] = process.argv.slice(2);
if (!dir) {
  console.error('Usage: node checks/anthropic-data.mjs DIR');
  process.exit(2);
}
for (const name of Object.keys(process.env)) if (name.startsWith('ANTHROPIC_')) delete process.env[name];
const require = createRequire(import.meta.url);
const { anthropic } = require('perdure');
const { Anthropic } = require('@anthropic-ai/sdk');

const STOPS = {
  end_turn: 'end',
  stop_sequence: 'end',
  tool_use: 'calls',
  max_tokens: 'cut',
  refusal: 'refused',
  pause_turn: 'paused',
};
const REMEDIES = { 400: /invalid/, 401: /ANTHROPIC_API_KEY/, 404: /model's id/ };
const read = (file) => readFileSync(join(dir, file), 'utf8');

let served;
let received;
const server = createServer(async (request, response) => {
  received = await json(request);
  if (served.status) return response.writeHead(served.status, { 'content-type': 'application/json' }).end(served.body);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(served.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
const connection = { apiKey: 'dummy-key', baseURL: `http://127.0.0.1:${server.address().port}` };
const model = anthropic('recorded', connection);
const task = { role: 'user', text: 'Go.' };
const ask = (...more) =>
  model.reply(
    { spec: model.spec, instructions: '', tools: [], messages: [task, ...more] },
    { signal: AbortSignal.timeout(30_000) },
  );

/** A recorded message as the API would have streamed it, a few characters at a time. */
function toEvents({ content, stop_reason, stop_details, usage, ...message }) {
  const deltas = (type, field, text) => (text.match(/.{1,7}/gsu) ?? []).map((piece) => ({ type, [field]: piece }));
  const split = (block) => {
    if (block.type === 'text') return [{ text: '' }, deltas('text_delta', 'text', block.text)];
    if (block.input) return [{ input: {} }, deltas('input_json_delta', 'partial_json', JSON.stringify(block.input))];
    if (block.type !== 'thinking') return [{}, []];
    const signature = { type: 'signature_delta', signature: block.signature };
    return [{ thinking: '', signature: '' }, [...deltas('thinking_delta', 'thinking', block.thinking), signature]];
  };
  return [
    { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    ...content.flatMap((block, index) => {
      const [emptied, pieces] = split(block);
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...emptied } },
        ...pieces.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason, stop_details }, usage: { output_tokens: usage.output_tokens } },
    { type: 'message_stop' },
  ];
}

/** The SDK's own assembler is the reference for a stream. It cannot read a restart, so it gets the last message. */
async function assemble(events) {
  served = events.slice(events.findLastIndex((event) => event.type === 'message_start'));
  const request = { model: 'recorded', max_tokens: 1, messages: [] };
  return JSON.parse(JSON.stringify(await new Anthropic(connection).beta.messages.stream(request).finalMessage()));
}

/** Leaves out the fields that state a default, which mean the same when absent. */
const withoutDefaults = ({ caller, citations, ...block }) => ({
  ...block,
  ...(caller && caller.type !== 'direct' && { caller }),
  ...(citations?.length && { citations }),
});

async function checkReply(events, expected, entry) {
  served = events;
  const reply = await ask();
  assert.equal(reply.stop, STOPS[entry.stop_reason]);
  assert.deepEqual([...new Set(expected.content.map((block) => block.type))].sort(), [...entry.blocks].sort());
  const { input, output, cacheRead = 0, cacheWrite = 0 } = reply.tokens;
  const { usage } = expected;
  assert.deepEqual(
    [input, output, cacheRead, cacheWrite],
    [
      usage.input_tokens,
      usage.output_tokens,
      usage.cache_read_input_tokens ?? 0,
      usage.cache_creation_input_tokens ?? 0,
    ],
  );
  if (reply.stop === 'refused') assert.ok(reply.detail.includes(expected.stop_details.explanation));

  const calls = reply.content.filter((block) => block.type === 'call');
  const uses = expected.content.filter((block) => block.type === 'tool_use');
  // The SDK closes up cut arguments, which is the mistake to avoid.
  const cut = reply.stop === 'cut' && expected.content.at(-1) === uses.at(-1) ? uses.at(-1) : undefined;
  if (cut) cut.input = {};
  assert.deepEqual(
    calls.map(({ id, name, input, malformed }) => [id, name, input, Boolean(malformed)]),
    uses.map((use) => [use.id, use.name, use.input, use === cut]),
  );

  const stored = JSON.parse(JSON.stringify({ role: 'assistant', turn: 1, content: reply.content }));
  await ask(stored, ...calls.map(({ id }) => ({ role: 'tool', call: id, result: 'ok' })), task);
  const echoed = received.messages.find((message) => message.role === 'assistant')?.content ?? [];
  assert.deepEqual(echoed.map(withoutDefaults), expected.content.map(withoutDefaults));
}

async function checkError({ file, status }) {
  served = { status, body: read(file) };
  const { message } = JSON.parse(served.body).error;
  const outcome = await ask().catch((error) => error);
  assert.ok((outcome.detail ?? outcome.message).includes(message), "the provider's words are passed on");
  if (file.includes('too-long')) return assert.deepEqual([outcome.stop, outcome.content], ['full', []]);
  assert.equal(outcome.retryable, false);
  assert.match(outcome.message, REMEDIES[status]);
}

async function check(file, entry) {
  assert.ok(entry, 'index.json does not list it');
  if (entry.status !== 200) return checkError(entry);
  if (file.endsWith('.json')) return checkReply(toEvents(JSON.parse(read(file))), JSON.parse(read(file)), entry);
  const events = read(file)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return checkReply(events, await assemble(events), entry);
}

const index = new Map(JSON.parse(read('index.json')).map((entry) => [entry.file, entry]));
const onDisk = ['messages', 'streams', 'errors'].flatMap((kind) =>
  readdirSync(join(dir, kind)).map((name) => `${kind}/${name}`),
);
const files = new Set([...onDisk, ...index.keys()]);
let failed = 0;
for (const file of files) {
  try {
    await check(file, index.get(file));
    console.log(`ok    ${file}`);
  } catch (error) {
    failed++;
    console.log(`FAIL  ${file}\n${error.message}`);
  }
}
server.close().closeAllConnections();
console.log(`${files.size - failed} passed, ${failed} failed`);
process.exitCode = failed || !files.size ? 1 : 0;
