// Compiles the package and prebuilds the workflow bundle that every worker loads.
import { execFileSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

// Types are checked by `npm run typecheck`, which takes several times as long.
const tsc = [require.resolve('typescript/bin/tsc'), '-p', inRoot('tsconfig.json'), '--noCheck'];
execFileSync(process.execPath, tsc, { stdio: 'inherit' });
chmodSync(inRoot('dist/cli/main.js'), 0o755);

const { bundleWorkflowCode, DefaultLogger } = require('@temporalio/worker');
const { code } = await bundleWorkflowCode({
  workflowsPath: inRoot('dist/workflows/bundle.js'),
  logger: new DefaultLogger('ERROR'),
});
writeFileSync(inRoot('dist/workflow-bundle.js'), code);
