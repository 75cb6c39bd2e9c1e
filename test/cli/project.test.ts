import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { expectRefusal, Project } from './support';

/** A config whose one tool, `peek`, gives the value of an expression. */
const config = (expression, imports = '') => `${imports}
import { anthropic, defineAgent, defineTool, sharedResource } from 'perdure';
import { z } from 'zod';
const peek = defineTool({ name: 'peek', description: 'Looks.', input: z.object({}), run: async () => ${expression} });
export default { agents: [defineAgent({ name: 'a', model: anthropic('m'), tools: [peek] })] };`;

const peek = async (project, folder = '.', ...args) => {
  const { stdout, stderr } = await project.cliIn(folder, 'call', 'peek', ...args);
  return stdout.trim() || stderr;
};

test('.env is read as Windows saves it, below the real environment, and --env-file names another', async () => {
  const project = new Project({
    'perdure.config.ts': config('[atImport, process.env.B, process.env.C]', 'const atImport = process.env.A;'),
    '.env': '\ufeffA=1 # one\r\nexport B="two words"\r\nC=file\r\n',
    'src/staging.env': 'A=staging\nB=b',
  });
  project.env.C = 'real';
  expect(await peek(project)).toBe('["1","two words","real"]');
  expect(await peek(project, 'src', '--env-file', 'staging.env')).toBe('["staging","b","real"]');
  project.write({ '.env': Buffer.from('\ufeffA=1', 'utf16le') });
  expectRefusal(await project.cli('call', 'peek'), /\.env holds NUL bytes.*UTF-8/);
});

test('a folder named .env is passed over', async () => {
  expect(await peek(new Project({ 'perdure.config.ts': config('1'), '.env/pyvenv.cfg': '' }))).toBe('1');
});

test('path aliases resolve, from a tsconfig with comments that extends another', async () => {
  const project = new Project({
    'perdure.config.ts': config('price', "import { price } from '@/shop/price.js';"),
    'tsconfig.json': '{ // ours\n "extends": "./base.json", }',
    'base.json': JSON.stringify({ compilerOptions: { paths: { '@/*': ['./src/*'] } } }),
    'src/shop/price.ts': "export { price } from '@/value';",
    'src/value.ts': 'export const price: number = 7;',
  });
  expect(await peek(project, 'src/shop')).toBe('7');

  project.write({ 'tsconfig.json': '{ "extends": "@tsconfig/absent/tsconfig.json" }' });
  expect(await peek(project)).toMatch(/No path alias works.*@tsconfig\/absent/);
  project.write({ 'perdure.config.ts': config('8') });
  expect(await peek(project)).toBe('8');
});

test('from a subfolder, typed paths start there and default ones at the project', async () => {
  const project = new Project({ 'perdure.config.ts': config('1'), 'src/notes/a.md': '# Refunds\nThirty days.' });
  expect((await project.cliIn('src', 'index', 'notes')).code).toBe(0);
  expect((await project.cliIn('src', 'index', 'notes', '--index', 'here.db')).code).toBe(0);
  const files = ['.perdure/documents.db', 'src/here.db', 'src/.perdure'];
  expect(files.map((name) => existsSync(project.path(name)))).toEqual([true, true, false]);
});

test('the search for a project stops at the top of a git repository', async () => {
  const project = new Project({ 'perdure.config.ts': config('1'), 'other/.git/HEAD': '' });
  expect(await peek(project, 'other')).toMatch(/There is no perdure.config.ts in .*other/);
});

test.each([
  ['throws', 'ts', '\n\nthrow new Error("no DB_URL");', /my tools\/a.ts:3 could not be loaded. no DB_URL/],
  ['throws', 'mjs', '\n\nthrow new Error("no DB_URL");', /my tools\/a.mjs:3 could not be loaded. no DB_URL/],
  ['does not parse', 'ts', '\nexport const a = [;', /my tools\/a.ts:2 could not be loaded.*Unexpected token/],
  ['imports what is not there', 'ts', 'import "not-there";', /my tools\/a.ts(:1)? could not be loaded.*not-there/],
  [
    'defines a bad tool',
    'ts',
    "import { defineTool } from 'perdure';\ndefineTool({ name: 'no spaces' });",
    /my tools\/a.ts:2 could not be loaded/,
  ],
])('an imported file that %s is named (%s)', async (_, extension, text, message) => {
  const file = `my tools/a.${extension}`;
  const project = new Project({ 'perdure.config.ts': config('1', `import './${file}';`), [file]: text });
  expectRefusal(await project.cli('call', 'peek'), message);
});

test('call closes what its tool opened', async () => {
  const pool = "const pool = sharedResource({ open: () => 'pool', close: (it) => console.log('closed', it) });";
  const project = new Project({ 'perdure.config.ts': `${config('pool.get()')}\n${pool}` });
  expect(await project.cli('call', 'peek')).toEqual({ code: 0, stdout: 'pool\n', stderr: 'closed pool\n' });
});

describe('init --docker', () => {
  test('deploys the config that is there, with every file that its compose file mounts', async () => {
    const project = new Project({
      'perdure.config.mjs': 'mine',
      'package.json': JSON.stringify({ dependencies: { perdure: 'file:perdure-0.1.0.tgz', ioredis: '6' } }),
      'package-lock.json': '{}',
    });
    expect(await project.cli('init', '--docker')).toMatchObject({ code: 0, stderr: '' });
    const read = (name) => readFileSync(project.path(name), 'utf8');
    expect(read('perdure.config.mjs')).toBe('mine');
    expect(read('Dockerfile')).toContain('CONFIG=perdure.config.mjs');
    const { services } = parse(read('docker-compose.yml'), { merge: true });
    expect(services.server.build).toEqual({ context: '.', dockerfile: 'Dockerfile' });
    const [folder] = services.schema.volumes[0].split(':');
    execFileSync('sh', ['-n', project.path(`${folder}/schema.sh`)]);
  });

  test("leaves a repository's own Docker files alone, and says what would break the image", async () => {
    const project = new Project({
      Dockerfile: 'mine',
      'package.json': JSON.stringify({ dependencies: { perdure: 'file:../perdure' } }),
    });
    const { stdout, stderr } = await project.cli('init', '--docker');
    expect(stdout).toContain('docker compose --file docker-compose.perdure.yml up');
    expect(stderr).toMatch(/Docker cannot see file:..\/perdure.*npm install ioredis.*package-lock.json/s);
    expect(readFileSync(project.path('Dockerfile'), 'utf8')).toBe('mine');
    expectRefusal(await project.cli('init', '--docker'), /already has perdure.Dockerfile.*nothing was written/);
  });
});
