// The size limits, with the values that the build enforces and the comments beside them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import ts from 'typescript';
import { commentOf, isInternal } from './comments.mjs';
import { table } from './markdown.mjs';

const SOURCE = 'contracts/rules/sizes.ts';
const TITLES = { MAX: 'Runs', PROGRAM: 'Programs', HISTORY: 'History' };

export function limitsPage() {
  const sizes = createRequire(import.meta.url)(`../../dist/${SOURCE.replace('.ts', '.js')}`);
  const { statements } = ts.createSourceFile(SOURCE, readFileSync(SOURCE, 'utf8'), ts.ScriptTarget.Latest, true);
  const format = (name, value) => {
    if (typeof value === 'object')
      return Object.entries(value)
        .map(([unit, amount]) => `${format(unit, amount)}${unit === 'bytes' ? '' : ` ${unit}`}`)
        .join(', or ');
    if (/bytes$/i.test(name)) return sizes.formatBytes(value);
    if (name === 'ms') return `${value / 1000} s`;
    return `${value.toLocaleString('en')}${name.endsWith('Chars') ? ' characters' : ''}`;
  };
  const blocks = statements.filter(ts.isVariableStatement).flatMap((statement) => {
    const [{ name, initializer }] = statement.declarationList.declarations;
    if (!TITLES[name.text]) return [];
    const rows = initializer.expression.properties
      .filter((limit) => !isInternal(limit))
      .map((limit) => {
        assert(commentOf(limit), `${SOURCE}: ${name.text}.${limit.name.text} has no doc comment.`);
        return [format(limit.name.text, sizes[name.text][limit.name.text]), commentOf(limit)];
      });
    return [`## ${TITLES[name.text]}`, commentOf(statement), table(['Limit', 'On'], rows)];
  });
  return { file: 'limits.md', title: 'Size limits', source: 'the limits in the source', blocks };
}
