// Compiles the package, and prebuilds the console and the workflow bundle that every worker loads.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildConsole } from './build-console.mjs';

const require = createRequire(import.meta.url);
const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const BUNDLE = 'workflow-bundle.js';

// Types are checked by `npm run typecheck`, which takes several times as long.
const tsc = [require.resolve('typescript/bin/tsc'), '-p', inRoot('tsconfig.json'), '--noCheck'];
execFileSync(process.execPath, tsc, { stdio: 'inherit' });
chmodSync(inRoot('dist/cli/main.js'), 0o755);

// The compiler leaves the output of a deleted source behind, where it would be packed.
for (const file of readdirSync(inRoot('dist'), { recursive: true })) {
  const source = file.replace(/\.(?:d\.(m?)ts|(m?)js)$/, '.$1$2ts');
  if (source !== file && file !== BUNDLE && !existsSync(inRoot(source))) rmSync(inRoot(`dist/${file}`));
}

await buildConsole();

/** By default webpack writes this folder's path into module ids, comments and the source map. */
const withoutBuildPaths = (config) => ({
  ...config,
  // The generated entry point holds a path too, which shifts its columns. Stack traces need only names and lines.
  devtool: 'inline-nosources-cheap-module-source-map',
  optimization: { ...config.optimization, moduleIds: 'natural' },
  output: {
    ...config.output,
    filename: BUNDLE,
    pathinfo: false,
    devtoolModuleFilenameTemplate: ({ absoluteResourcePath: path }) =>
      `perdure/${relative(inRoot(''), path).replaceAll(sep, '/')}`.replace(/^.*\/(?=node_modules\/)/, ''),
  },
});

const { bundleWorkflowCode, DefaultLogger } = require('@temporalio/worker');
const workflowsPath = inRoot('dist/workflows/bundle.js');
const { code } = await bundleWorkflowCode({
  workflowsPath,
  // Loads the modules once for a worker, not once for each run. So none of them may hold state.
  preloadModules: [workflowsPath],
  logger: new DefaultLogger('ERROR'),
  webpackConfigHook: withoutBuildPaths,
});
writeFileSync(inRoot(`dist/${BUNDLE}`), code);
