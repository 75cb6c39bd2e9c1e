import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { chart } from './chart.mjs';
import { inRoot } from './stage.mjs';
import { SECTIONS } from './tables.mjs';

/** Writes the figures, the chart and the tables of the docs page, and returns the tables. */
export function publish(figures) {
  // First, so that a fault further down does not lose the measurements.
  writeFormatted('bench/results.json', JSON.stringify(figures));
  mkdirSync(inRoot('docs/images'), { recursive: true });
  writeFileSync(inRoot('docs/images/benchmark.svg'), chart(figures));

  let page = readFileSync(inRoot('docs/benchmarks.md'), 'utf8');
  const tables = Object.entries(SECTIONS).map(([name, render]) => {
    const between = new RegExp(`(<!-- bench:${name} -->).*?(<!-- /bench -->)`, 's');
    if (!between.test(page)) throw new Error(`docs/benchmarks.md has lost its bench:${name} markers.`);
    const markdown = render(figures);
    page = page.replace(between, (_, open, close) => `${open}\n${markdown}\n\n${close}`);
    return markdown;
  });
  writeFormatted('docs/benchmarks.md', page);
  return tables.join('\n\n');
}

function writeFormatted(path, text) {
  writeFileSync(inRoot(path), text);
  execFileSync(inRoot('node_modules/.bin/biome'), ['format', '--write', path], { cwd: inRoot('') });
}
