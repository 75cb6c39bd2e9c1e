// An MCP server on stdio that says what a JSON file tells it to, including what an SDK would refuse to say.
// The file holds { pages, answers, log }. A tool with no answer returns its name, arguments and process id.
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const script = () => JSON.parse(readFileSync(process.argv[2], 'utf8'));
const { answers = {}, log } = script();

const methods = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'scripted', version: '1' } },
  }),
  ping: () => ({ result: {} }),
  'tools/list': ({ cursor = '0' }) => ({ result: script().pages[cursor] }),
  'tools/call': ({ name, arguments: args }) => {
    const answer = Object.hasOwn(answers, name) ? answers[name] : undefined;
    if (answer === 'die') {
      console.error(`out of memory, with ${process.env.API_TOKEN}`);
      process.kill(process.pid, 'SIGKILL');
    }
    if (answer === 'hang') return undefined;
    const text = JSON.stringify({ name, args, pid: process.pid, env: Object.keys(process.env) });
    return answer ?? { result: { content: [{ type: 'text', text }] } };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  if (log) appendFileSync(log, `${method}\n`);
  const reply = methods[method]?.(params);
  if (reply) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
