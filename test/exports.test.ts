// Each export is a promise, so none may come or go without the reference saying so.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exports as entryPoints } from '../package.json';

const sections = readFileSync(join(__dirname, '../docs/api.md'), 'utf8').split(/^## /m);
const names = Object.keys(entryPoints)
  .filter((path) => path !== './package.json')
  .map((path) => path.replace('.', 'perdure'));

test.each(names)('%s exports what the reference lists', (name) => {
  const section = sections.find((text) => text.startsWith(`\`${name}\``));
  const [table] = /^\| Export.*?\n(?!\|)/ms.exec(section);
  const cells = table.split('\n').map((row) => row.split('|')[1] ?? '');
  const listed = cells.flatMap((cell) => [...cell.matchAll(/(?:^ |, )`(\w+)/g)].map((match) => match[1]));
  expect(Object.keys(require(name)).sort()).toEqual(listed.sort());
});
