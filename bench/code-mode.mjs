// Model turns and input tokens with and without code mode, in real runs of the retail example's tools. Needs a build.
//
//   node bench/code-mode.mjs DATA               the calls and the programs are scripted
//   node bench/code-mode.mjs DATA --local URL   the model of `npm run local-model` writes them
//
// DATA is the folder data/tau2/domains/retail of tau2-bench.
import { parseArgs } from 'node:util';
import { createJiti } from 'jiti';
import { startRig } from 'perdure/testing';
import { tryLocalModel } from './code-mode/local.mjs';
import { compareScripts } from './code-mode/scripted.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { local: { type: 'string' } } });
if (positionals.length !== 1) throw new Error('Usage: node bench/code-mode.mjs DATA [--local URL]');
const jiti = createJiti(import.meta.url);
const { readData } = await jiti.import('../examples/retail/data.ts');
const { retailTools } = await jiti.import('../examples/retail/agent.ts');
const { Store } = await jiti.import('../examples/retail/store.ts');

const data = readData(positionals[0]);
const store = new Store(':memory:', data.tables);
const rig = await startRig();
try {
  const shop = { ...data, store, tools: retailTools(store) };
  console.table(await (values.local ? tryLocalModel(rig, shop, values.local) : compareScripts(rig, shop)));
} finally {
  await rig.close();
  store.close();
}
