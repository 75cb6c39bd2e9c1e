// A scripted Messages API. It searches the bytes of a request and never parses them, so it costs next to nothing.
// A run of n turns is n - 1 calls and then an answer. It replies at once, unless the task gives its replies a length.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { answerFor, clock, MODEL, record, SLOW, TOOL } from './workload.mjs';

/** By run: the turns that it asked for with its first result and its latest in the request, both whole. */
const runs = new Map();

const textAt = (body, at) => (at < 0 ? '' : body.toString('latin1', at, at + 100));

function nextBlock(body, id, turns) {
  // Read from the request, so that a retry gets the same reply.
  const turn = Number(/\d+/.exec(textAt(body, body.lastIndexOf('"Record '))) ?? 0) + 1;
  if (turn === 1 || (body.includes(record(1)) && body.lastIndexOf(record(turn - 1)) > 0))
    runs.set(id, (runs.get(id) ?? new Set()).add(turn));
  return turn < Number(turns)
    ? { type: 'tool_use', id: `toolu_01${String(turn).padStart(22, '0')}`, name: TOOL.name, input: { number: turn } }
    : { type: 'text', text: answerFor(turn) };
}

const frames = (...events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

const opening = (message) => frames({ type: 'message_start', message: { ...message, content: [], stop_reason: null } });

/** The message's own block, as the one numbered `index`, and its end. */
function closing({ content: [block], stop_reason, usage }, index) {
  const calls = block.type === 'tool_use';
  const delta = calls
    ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
    : { type: 'text_delta', text: block.text };
  return frames(
    { type: 'content_block_start', index, content_block: { ...block, ...(calls ? { input: {} } : { text: '' }) } },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
    { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
    { type: 'message_stop' },
  );
}

/** Each piece of text is the time at which it was written, so that a watcher can tell how late it is. */
async function streamSlowly(message, ms, response) {
  const startedAt = performance.now();
  response.write(opening(message));
  response.write(frames({ type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } }));
  for (let piece = 1; piece <= SLOW.pieces && !response.destroyed; piece++) {
    response.write(
      frames({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: `<${clock()}>` } }),
    );
    await sleep(startedAt + (ms * piece) / SLOW.pieces - performance.now());
  }
  response.end(frames({ type: 'content_block_stop', index: 0 }) + closing(message, 1));
}

async function answer(body, response) {
  const [, id, turns, length] = /run=(\S+) turns=(\d+) ms=(\d+)/.exec(textAt(body, body.indexOf('run=')));
  const [block, ms] = [nextBlock(body, id, turns), Number(length)];
  const message = {
    // LangGraph replaces a message whose id it has seen.
    id: `msg_${block.id ?? 'last'}`,
    type: 'message',
    role: 'assistant',
    model: MODEL,
    content: [block],
    stop_reason: block.type === 'tool_use' ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: Math.ceil(body.length / 4), output_tokens: 20 },
  };
  const streams = body.lastIndexOf('"stream":true') >= 0;
  response.writeHead(200, { 'content-type': streams ? 'text/event-stream' : 'application/json' });
  if (ms && streams) return streamSlowly(message, ms, response);
  if (ms) await sleep(ms);
  response.end(streams ? opening(message) + closing(message, 0) : JSON.stringify(message));
}

const server = createServer((request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk)).on('end', () => answer(Buffer.concat(chunks), response));
});
process.on('message', (id) => process.send(runs.get(id)?.size ?? 0)).on('disconnect', () => process.exit());
server.keepAliveTimeout = 600_000;
server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }, () =>
  process.send(`http://127.0.0.1:${server.address().port}`),
);
