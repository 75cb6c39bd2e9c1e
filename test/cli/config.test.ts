import { readFileSync } from 'node:fs';
import { expectRefusal, Project } from './support';

const AGENT =
  "import { anthropic, defineAgent } from 'perdure';\nconst a = defineAgent({ name: 'a', model: anthropic('m') });\n";

test.each([
  ['is missing', {}, /no perdure.config.ts .*perdure init/],
  [
    'has a syntax error',
    { 'perdure.config.ts': '\nexport default { agents: [ };' },
    /perdure.config.ts:2 could not be loaded.*Unexpected token/,
  ],
  [
    'throws',
    { 'perdure.config.ts': '\n\nthrow new Error("no DB_URL");' },
    /perdure.config.ts:3 could not be loaded. no DB_URL/,
  ],
  ['imports what is not there', { 'perdure.config.ts': 'import "not-there";' }, /not-there.*Install it/],
  ['has no default export', { 'perdure.config.ts': 'export const agents = [];' }, /no default export/],
  ['is a module with no default export', { 'perdure.config.mjs': 'export const agents = [];' }, /no default export/],
  [
    'has an unknown key',
    { 'perdure.config.mjs': `${AGENT}export default { agents: [a], blob: 1 };` },
    /blob is no setting. The nearest are blobs/,
  ],
  [
    'has a path for a store',
    { 'perdure.config.mjs': `${AGENT}export default { agents: [a], blobs: './b' };` },
    /blobs must be a store/,
  ],
  ['lists a plain object', { 'perdure.config.js': 'module.exports = { agents: [{ name: "a" }] };' }, /defineAgent/],
  [
    'has a rival',
    { 'perdure.config.ts': '', 'perdure.config.js': '' },
    /several configs: perdure.config.ts, perdure.config.js/,
  ],
])('a config that %s gets one plain error', async (_, files, message) => {
  expectRefusal(await new Project(files).cli('call', 'add'), message);
});

test.each(['module', 'commonjs'])('init writes a config that works at once in a %s project', async (type) => {
  const project = new Project({ 'package.json': JSON.stringify({ type }) });
  expect(await project.json('init')).toEqual({ file: 'perdure.config.ts' });
  const called = await project.cli('call', 'days_between', '{"from":"2030-01-01","to":"2030-03-01"}');
  expect(called).toEqual({ code: 0, stdout: '{"days":59}\n', stderr: '' });
});

test('init never overwrites, or adds a second config', async () => {
  const project = new Project({ 'perdure.config.mjs': 'mine' });
  expectRefusal(await project.cli('init'), /already has perdure.config.mjs/);
  expect(readFileSync(project.path('perdure.config.mjs'), 'utf8')).toBe('mine');
});
