import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { defineTool } from '../../tools/define/define';
import { compareLock, updateLock } from '../../tools/lock/compare-lock';
import { readLock } from '../../tools/lock/lock-file';
import { scratchFile } from './scratch';

// Users have files like this one. It must stay readable, so never regenerate it.
const FIXTURE = readFileSync(join(__dirname, 'fixtures/version-1.lock'), 'utf8').replaceAll('\r', '');
const input = z.object({ order: z.string(), cents: z.number() });
const refund = (changes) =>
  defineTool({ name: 'refund', description: 'Repays.', input, output: z.string(), run: () => '', ...changes });
const agents = (tools = [refund()], retired = []) => [
  { agent: 'support', tools, retired },
  { agent: 'billing', tools: [refund({ input: z.object({ invoice: z.string() }), output: undefined })], retired: [] },
];
const check = async (now, path = scratchFile(FIXTURE)) =>
  compareLock(await readLock(path), now).map((f) => `${f.severity} ${f.rule} ${f.agent}/${f.tool}@${f.version}`);

test('writes the stored format, whatever the order of agents and fields and the prose', async () => {
  const path = scratchFile();
  expect(await readLock(path)).toBeUndefined();
  const reworded = refund({ input: z.object({ cents: z.number().describe('Amount.'), order: z.string() }) });
  await updateLock(agents([reworded]).reverse(), { path });
  expect(readFileSync(path, 'utf8')).toBe(FIXTURE);
});

test('reads the fixture, also with a BOM and CRLF', async () => {
  expect(await check(agents())).toEqual([]);
  expect(await check(agents(), scratchFile(`\ufeff${FIXTURE.replaceAll('\n', '\r\n')}`))).toEqual([]);
});

const second = 'warning unlocked-version support/refund@2';
test.each([
  [['error breaking-change support/refund@1'], [{ input: input.extend({ why: z.string() }) }], []],
  [['error breaking-change support/refund@1'], [{ output: z.string().nullable() }], []],
  [['error breaking-change support/refund@1'], [{ output: undefined }], []],
  [['warning compatible-change support/refund@1'], [{ input: input.partial() }], []],
  [['warning deprecated-version support/refund@1'], [{ deprecated: 'Use credit.' }], []],
  [[second, 'error vanished-version support/refund@1'], [{ version: 2 }], []],
  [[second], [{ version: 2, upgrade: (args) => args }], []],
  [[second, 'info deprecated-version support/refund@1'], [{ version: 2 }], [{ deprecated: 'Use 2.' }]],
  [[second, 'error breaking-change support/refund@1'], [{ version: 2 }], [{ input: z.object({}) }]],
])('reports %j', async (expected, tools, retired) => {
  expect(await check(agents(tools.map(refund), retired.map(refund)))).toEqual(expected);
});

test('an update never hides an error unless it is forced', async () => {
  const path = scratchFile(FIXTURE);
  const broken = agents([refund({ input: z.object({}) })]).slice(0, 1);
  expect(await updateLock(broken, { path })).toMatchObject({ written: false });
  expect(readFileSync(path, 'utf8')).toBe(FIXTURE);
  expect(await updateLock(broken, { path, force: true })).toMatchObject({ written: true });
  expect(await check(broken, path)).toEqual([]);
});

test('remembers an upgradable version, to notice when the upgrade goes', async () => {
  const path = scratchFile(FIXTURE);
  await updateLock(agents([refund({ version: 2, upgrade: (args) => args })]), { path });
  expect(await check(agents([refund({ version: 2 })]), path)).toEqual(['error vanished-version support/refund@1']);
});

test.each([
  [/line 3: a merge conflict/, FIXTURE.replace('  "tools"', '<<<<<<< ours\r\n  "tools"')],
  [/newer Perdure/, FIXTURE.replace('"lockVersion": 1', '"lockVersion": 2')],
  [/refund@1 of support appears twice/, FIXTURE.replace('billing', 'support')],
  [/line 4: the lock file is damaged/, FIXTURE.replace('"input"', '"inptu"')],
  [/not valid JSON/, FIXTURE.slice(0, 200)],
  [/damaged/, ''],
])('leaves a bad file alone: %s', async (expected, text) => {
  const path = scratchFile(text);
  await expect(updateLock(agents(), { path, force: true })).rejects.toThrow(expected);
  expect(readFileSync(path, 'utf8')).toBe(text);
});
