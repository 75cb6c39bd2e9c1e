// Each export is a promise, so none may come or go without the reference saying so.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exports as entryPoints } from '../package.json';

const names = Object.keys(entryPoints)
  .filter((path) => path !== './package.json')
  .map((path) => path.replace('.', 'perdure'));

test.each(names)('%s exports what the reference lists', (name) => {
  const page = readFileSync(join(__dirname, '../docs/reference', `${name.split('/').at(-1)}.md`), 'utf8');
  const listed = [...page.matchAll(/^### `(?:class (\w+)|(\w+)\(\))`/gm)].map((match) => match[1] ?? match[2]);
  expect(Object.keys(require(name)).sort()).toEqual(listed.sort());
});
