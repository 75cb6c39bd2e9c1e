// What a user does with the package, in a project that has nothing else installed.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout, manifest, run } from './steps.mjs';

const ENTRY_POINTS = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith('.json'))
  .map((path) => join(manifest.name, path));

export async function checkCli(folder, api) {
  const perdure = (...args) => run(join(folder, '../node_modules/.bin/perdure'), args, { cwd: folder, env: api.env });
  await perdure('init');
  const starter = readFileSync(join(folder, 'perdure.config.ts'), 'utf8');
  // The same script for every project, since they run side by side. It answers with what the tool gave it.
  api.script(/anthropic\('(.*?)'/.exec(starter)[1], ({ results: [result] }) =>
    result
      ? { text: result.text }
      : { calls: [{ name: 'days_between', input: { from: '2030-01-01', to: '2030-03-01' } }] },
  );
  const { status, text, usage } = JSON.parse(await perdure('run', 'Use the tool.', '--json'));
  assert.deepEqual({ status, toolCalls: usage.toolCalls }, { status: 'completed', toolCalls: 1 });
  assert.deepEqual(JSON.parse(text), { days: 59 });
}

async function runScript(project, name) {
  cpSync(new URL(name, import.meta.url), join(project, name));
  return JSON.parse(await run(process.execPath, [name, ...ENTRY_POINTS], { cwd: project }));
}

export async function checkLoading(project) {
  const loaded = await runScript(project, 'load-entry-points.mjs');
  for (const entry of ENTRY_POINTS) {
    assert(loaded[entry].required.length, `${entry} exports nothing.`);
    assert.deepEqual(loaded[entry].imported, loaded[entry].required, `${entry} differs between import and require.`);
  }
}

export async function checkMissingPeers(project) {
  const errors = await runScript(project, 'use-peers.mjs');
  for (const peer of Object.keys(manifest.peerDependenciesMeta)) {
    assert(peer in errors, `Add a use of ${peer} to checks/package/use-peers.mjs.`);
    const named = /Run: npm install (.*)/.exec(errors[peer])?.[1].split(' ') ?? [];
    assert(
      named.some((spec) => spec.replace(/(?<=.)@.*/, '') === peer),
      `Without ${peer}, the user is told: ${errors[peer]}`,
    );
  }
}

export async function checkTypes(project) {
  const uses = [
    ...ENTRY_POINTS.map((entry, index) => `export * as entry${index} from '${entry}';`),
    "import { defineTool } from 'perdure';",
    "import { z } from 'zod';",
    '// @ts-expect-error The types are real: `n` is a number.',
    "defineTool({ name: 'a', description: 'A.', input: z.object({ n: z.int() }), run: ({ n }) => n.length });",
  ];
  const include = ['module', 'commonjs'];
  for (const type of include) writeFileSync(join(project, type, 'uses.ts'), uses.join('\n'));
  // A user brings the types of their Node. Those of Node 26, which npm picks otherwise, fail Temporal's own.
  const node = { types: ['node'], typeRoots: [join(checkout, 'node_modules/@types')] };
  const compilerOptions = { module: 'node16', strict: true, noEmit: true, skipLibCheck: false, ...node };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include }));
  await run(process.execPath, [join(checkout, 'node_modules/typescript/bin/tsc')], { cwd: project });
}
