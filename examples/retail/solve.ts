// Gives one task to a real model, and compares the database that it leaves with the one that the gold calls leave.
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { anthropic, callTool, folderStore } from 'perdure';
import { createWorker } from 'perdure/worker';
import { retailAgent, retailTools } from './agent';
import { readData } from './data';
import { exitWith, inWorkspace } from './workspace';

const PREFACE = `The customer cannot reply, so here are their own notes, in which "you" is the customer. \
They confirm each change when you call its tool, so do not stop to ask.`;

exitWith(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { model: { type: 'string' } } });
  const [folder, id] = positionals;
  if (!folder || !id) throw new Error('Usage: jiti examples/retail/solve.ts DATA_FOLDER TASK_ID [--model ID]');
  const { policy, tables, tasks } = readData(folder);
  const task = tasks.find((each) => each.id === id);
  if (!task) throw new Error(`There is no task ${id}. The ids go from ${tasks[0]?.id} to ${tasks.at(-1)?.id}.`);
  const model = anthropic(values.model ?? 'claude-sonnet-5-6');

  return inWorkspace(tables, async ({ dir, connection, client, store }) => {
    const tools = retailTools(store);
    const worker = await createWorker({
      ...connection,
      agents: [retailAgent(model, policy, tools)],
      blobs: folderStore(join(dir, 'blobs')),
      signals: [],
      log: ({ level, message }) => level === 'error' && console.error(message),
      // A real shop would put the call to the customer here.
      async onApproval({ run, id, tool, input }) {
        console.log(`Approving ${tool} ${JSON.stringify(input)}`);
        await client.get(run).approve(id, { by: 'solve.ts' });
      },
    });
    const polling = worker.run();
    const run = await client.start('retail', { task: `${PREFACE}\n\n${task.brief}`, context: { shop: 'model' } });
    const { status, text, reason, turns } = await run.result().finally(() => worker.shutdown());
    await polling;
    console.log(`${reason ?? text}\n\nThe run ended as ${status} after ${turns} turns of ${model.spec.id}.`);

    for (const { name, input } of task.gold)
      for (const tool of tools) if (tool.name === name) await callTool(tool, input, { context: { shop: 'gold' } });
    // A ticket is in the model's own words, so only that there is one is compared.
    const [got, gold] = ['model', 'gold'].map((shop) =>
      Object.fromEntries(
        Object.entries(store.final(shop).changed).map(([at, record]) => [at, at.startsWith('tickets/') || record]),
      ),
    );
    const matches = isDeepStrictEqual(got, gold);
    console.log(`The database ${matches ? 'matches' : 'differs from'} the one that the gold calls leave.`);
    return status === 'completed' && matches;
  });
});
