// Measures how much routing cuts the tool definitions that a model reads, in real runs with a scripted model.
// Usage: node checks/routing-savings.mjs CATALOG.json. Needs a build. The tasks suit GitHub's MCP server.
import assert from 'node:assert/strict';
import { defineAgent, defineTool, readCatalog } from 'perdure';
import { scriptedModel, startRig } from 'perdure/testing';
import { z } from 'zod';

const TARGET = 0.85;
const TASKS = [
  'Open an issue about the broken login page and label it as a bug.',
  'Review the open pull request and merge it if the checks pass.',
  'Find out why the latest workflow run failed.',
  'List my unread notifications.',
  'Which Dependabot alerts are open in this repository?',
  'Create a branch and add a CODEOWNERS file to it.',
  'Summarise what changed in the latest release.',
  'Search the code for uses of the deprecated client.',
];

assert(process.argv[2], 'Usage: node checks/routing-savings.mjs CATALOG.json');
const tools = (await readCatalog(process.argv[2])).map(({ name, description, inputSchema }) => ({
  ...defineTool({ name, description, input: z.object({}), run: () => assert.fail('The script calls no tool.') }),
  inputSchema,
}));
const size = (list) =>
  JSON.stringify(list.map(({ name, description, inputSchema }) => [name, description, inputSchema])).length;

const model = scriptedModel(() => ({ text: 'Done.' }));
const rig = await startRig({ download: false });
try {
  const { client, finish } = await rig.start(defineAgent({ name: 'github', model, tools }), { task: TASKS[0] });
  await finish();
  for (const task of TASKS.slice(1)) await (await client.start('github', { task })).result();
} finally {
  await rig.close();
}

assert.equal(model.requests.length, TASKS.length);
const cuts = model.requests.map((request) => 1 - size(request.tools.filter(({ deferred }) => !deferred)) / size(tools));
const mean = cuts.reduce((sum, cut) => sum + cut) / cuts.length;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
console.log(
  `${tools.length} tools: routing cut ${percent(mean)} on average, from ${percent(Math.min(...cuts))} to ${percent(Math.max(...cuts))}`,
);
assert(mean >= TARGET, `The target is ${percent(TARGET)}.`);
