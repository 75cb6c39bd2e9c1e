// Runs that a real model made: SmolLM2-1.7B-Instruct on llama.cpp. They are played from `recordings/`.
// To record them again, start `npm run local-model` and set RECORD_URL=http://127.0.0.1:8080/v1.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentTool, defineAgent, defineTool, openai } from 'perdure';
import { recordedModel } from 'perdure/testing';
import { databaseSearchTool, emailTool, pythonTool } from 'perdure/tools';
import { z } from 'zod';
import { startMailServer } from '../../examples/research/mail-server';
import { createCustomers } from '../../examples/research/sample-data';
import { canned } from '../models/canned';
import { ask } from '../models/harness';
import { collect, useRig } from '../support/runs';

const { RECORD_URL: baseURL } = process.env;
if (baseURL) jest.setTimeout(1_800_000);

const rig = useRig();
const RECORDINGS = join(__dirname, 'recordings');

function model(name, contextWindow = 8192) {
  const options = { baseURL, contextWindow, maxTokens: 120, extra: { temperature: 0 } };
  const record = baseURL ? openai('SmolLM2-1.7B-Instruct', options) : undefined;
  const mask = [/"execution_time_ms":\d+/, /"(message_id|timestamp)":"[^"]+"/];
  return recordedModel(join(RECORDINGS, `${name}.json`), { record, mask });
}

/** Runs a task to its end, and gives the result with the tools that answered. */
async function play(name, { status = 'completed', ...definition }, task, ...followUps) {
  const agent = defineAgent({
    name: 'agent',
    model: definition.model ?? model(name),
    limits: { turns: 3 },
    ...definition,
  });
  const { run, finish } = await rig.start(agent, { task });
  for (const text of followUps) await run.result().then(() => run.send(text));
  const result = await finish();
  const events = await collect(run.events());
  if (baseURL) process.stderr.write(`${name}: ${JSON.stringify(events)}\n`);
  expect(result).toMatchObject({ status });
  return {
    ...result,
    events,
    answered: events.flatMap(({ type, tool, error }) => (type === 'outcome' && !error ? tool : [])),
  };
}

const lookUp = (name, description, result) =>
  defineTool({ name, description, input: z.object({ city: z.string() }), effect: 'read', run: () => result });
const weather = lookUp('get_weather', 'Get the weather in a city.', 'Rain, 9 degrees.');

test('Python', async () => {
  const { answered, text } = await play(
    'python',
    { tools: [pythonTool()] },
    'Run print(1234 * 5678) in Python, and tell me the result.',
  );
  expect([answered, text]).toEqual([['execute_python_code'], expect.stringMatching(/7,?006,?652/)]);
});

test('the database', async () => {
  const tools = [databaseSearchTool({ url: `file:${createCustomers()}`, table: 'customers' })];
  const { answered } = await play(
    'database',
    { tools },
    "Search the database with the query country = 'US' and limit 1. Name the company.",
  );
  expect(answered).toEqual(['search_database']);
});

test('email', async () => {
  const server = await startMailServer();
  const tools = [emailTool({ url: server.url, from: 'agent@example.com' })];
  await play(
    'email',
    { tools },
    'Send an email to kim@example.com with the subject "Lunch" and the body "At noon."',
  ).finally(server.close);
  expect(server.received.map((file) => readFileSync(file, 'utf8'))).toEqual([expect.stringContaining('At noon.')]);
});

test('a sub-agent', async () => {
  const shared = model('sub-agent');
  const poet = defineAgent({
    name: 'poet',
    description: 'Writes a line of verse.',
    model: shared,
    instructions: 'Answer with one short line.',
  });
  const { answered } = await play(
    'sub-agent',
    { model: shared, tools: [agentTool(poet)] },
    'Call poet with the task "Write one line about rain", and show me the line.',
  );
  expect(answered).toEqual(['poet']);
});

test('a typed answer that only echoes its schema is refused each time', async () => {
  const output = z.object({ capital: z.string() });
  const result = await play('typed', { output, status: 'limit_reached' }, 'What is the capital of Norway?');
  expect([result.turns, result.output]).toEqual([3, undefined]);
});

test('a follow-up, after compaction in a small window', async () => {
  const definition = { model: model('compaction', 600), tools: [weather] };
  const { events, text } = await play(
    'compaction',
    definition,
    'What is the weather in Bergen?',
    'Which city did I ask about?',
  );
  expect([events.some(({ type }) => type === 'compaction'), text]).toEqual([true, expect.stringContaining('Bergen')]);
});

test('a routed catalog', async () => {
  const others = ['population', 'mayor', 'airport', 'museums'].map((what) =>
    lookUp(`get_${what}`, `Get the ${what} of a city.`, 'None.'),
  );
  const { answered } = await play(
    'routed',
    { tools: [...others, weather], routing: { k: 1 } },
    'What is the weather in Bergen?',
  );
  expect(answered).toEqual(['get_weather']);
});

test("llama.cpp's own stream of a call is read", async () => {
  const { options } = await canned(readFileSync(join(RECORDINGS, 'call.sse'), 'utf8'));
  expect(await ask(openai('m', options))).toMatchObject({
    stop: 'calls',
    content: [{ name: 'get_weather', input: { city: 'Paris' } }],
    tokens: { output: 31 },
  });
});
