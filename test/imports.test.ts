import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';

const root = join(__dirname, '..');
const read = (path) => readFileSync(join(root, path), 'utf8');
const moduleOf = (path) => path.replace(/\.[cm]?[jt]s$/, '').replace(/\/index$/, '');

const ENTRY_POINTS = ['index', 'client', 'worker', 'tools/builtin', 'testing', 'workflows', 'server'];

// Beside its own files, a folder may import: anything in `folders`, types from `types`, and exactly `modules`.
// `packages` limits what it takes from outside the project, which is otherwise free.
const RULES = {
  contracts: { packages: [] },
  util: { folders: ['contracts'] },
  tools: { folders: ['contracts', 'util'], types: ['models'] },
  // As a user's tools would: the public API, with the search and the helpers that they share.
  'tools/builtin': {
    folders: ['contracts/rules', 'util', 'tools/search'],
    modules: ['tools/define/define', 'tools/tool', 'tools/tool-error', 'tools/wait-for'],
  },
  models: { folders: ['contracts', 'util'] },
  agents: { folders: ['contracts', 'util', 'tools', 'models'] },
  // Temporal keeps some helpers for workflows, such as `defineSearchAttributeKey`, in its common package.
  workflows: { folders: ['contracts', 'util'], packages: ['@temporalio/workflow', '@temporalio/common'] },
  activities: { folders: ['contracts', 'util', 'temporal', 'tools', 'models', 'agents'] },
  temporal: { folders: ['contracts', 'util'] },
  worker: { folders: ['contracts', 'util', 'temporal', 'activities', 'agents'] },
  client: { folders: ['contracts', 'util', 'temporal'] },
  // The worker's entry point loads native code, which checking a config does not need.
  cli: { folders: ['contracts', 'util'], modules: [...ENTRY_POINTS, 'worker/config', 'worker/blobs/folder-store'] },
  server: { folders: ['contracts', 'util'], modules: ['client', 'index'] },
  // Replay needs the worker's bundle, but is promised only as a part of the kit.
  testing: { folders: ['contracts', 'util'], modules: [...ENTRY_POINTS, 'worker/replay-histories'] },
};

/** Every import, re-export, `require` and `import()` whose target is written out. */
function importsIn(file, text) {
  const found = [];
  const add = (target, typeOnly) => {
    if (target && ts.isStringLiteralLike(target)) found.push({ target: target.text, typeOnly });
  };
  const visit = (node) => {
    if (ts.isImportDeclaration(node)) add(node.moduleSpecifier, node.importClause?.isTypeOnly);
    else if (ts.isExportDeclaration(node)) add(node.moduleSpecifier, node.isTypeOnly);
    else if (ts.isImportTypeNode(node)) add(node.argument.literal, true);
    else if (ts.isCallExpression(node) && /^(require|import)$/.test(node.expression.getText())) add(node.arguments[0]);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
  return found;
}

function forbiddenImports(file, text) {
  const isIn = (path) => (folder) => `${path}/`.startsWith(`${folder}/`);
  const home = Object.keys(RULES).findLast(isIn(file));
  const { folders = [], types = [], modules = [], packages } = RULES[home];
  const allowed = ({ target, typeOnly }) => {
    if (!target.startsWith('.')) return packages?.includes(target) ?? true;
    const module = moduleOf(posix.join(posix.dirname(file), target).replace(/^\.\/?$/, 'index'));
    return [home, ...folders, ...(typeOnly ? types : [])].some(isIn(module)) || modules.includes(module);
  };
  return importsIn(file, text)
    .filter((each) => !allowed(each))
    .map(({ target }) => `${file} imports ${target}`);
}

test('every folder that is built has a rule', () => {
  const built = JSON.parse(read('tsconfig.json')).include.filter((path) => path !== 'index.ts');
  expect(built.sort()).toEqual(
    Object.keys(RULES)
      .filter((folder) => !folder.includes('/'))
      .sort(),
  );
});

test.each(Object.keys(RULES))('%s/ imports only what it may', (folder) => {
  const files = readdirSync(join(root, folder), { recursive: true })
    .filter((name) => /\.[cm]?ts$/.test(name))
    .map((name) => `${folder}/${name}`);
  expect(files).not.toEqual([]);
  expect(files.flatMap((file) => forbiddenImports(file, read(file)))).toEqual([]);
});

test.each([
  ['client/a.ts', "import type { Tool } from '../tools/tool';"],
  ['tools/mcp/a.ts', "import { ModelError } from '../../models/model';"],
  ['tools/builtin/a.ts', "import { checkCall } from '../call/check';"],
  ['cli/a.ts', "export * from '../worker/pollers';"],
  ['cli/commands/a.ts', "const load = () => require('../../client/link');"],
  ['models/a.ts', "const load = () => import('../index.js');"],
  ['workflows/a.ts', "type Schema = import('zod').ZodType;"],
  ['contracts/a.ts', "import 'node:fs';"],
])('%s may not hold: %s', (file, text) => {
  expect(forbiddenImports(file, text)).toHaveLength(1);
});

test.each([
  ['perdure', false],
  ['perdure/client', false],
  ['perdure/tools', false],
  ['perdure/workflow', false],
  ['perdure/worker', true],
])('whether %s loads a native module is %s', (entry, native) => {
  const code = `require(process.argv[1]); Object.keys(require.cache).some((file) => file.endsWith('.node'))`;
  const printed = execFileSync(process.execPath, ['-p', code, entry], { cwd: root, env: {}, encoding: 'utf8' });
  expect(JSON.parse(printed)).toBe(native);
});
