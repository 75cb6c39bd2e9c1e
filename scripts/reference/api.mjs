// One page for each entry point: its exports, and then the types that they name and no entry point exports.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { commentOf } from './comments.mjs';
import { describe } from './describe.mjs';
import { code } from './markdown.mjs';

/** A class that is exported with `type` cannot be used as a value. */
const typesOnly = new Set();

export function apiPages() {
  const entries = entryPoints();
  const { options } = ts.getParsedCommandLineOfConfigFile('tsconfig.json', {}, ts.sys);
  const program = ts.createProgram(
    entries.map(({ path }) => path),
    options,
  );
  const checker = program.getTypeChecker();
  const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);

  /** The one page on which each symbol is described. */
  const homes = new Map();
  for (const entry of entries) {
    entry.module = program.getSourceFile(entry.path);
    const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(entry.module));
    for (const each of exports)
      if (each.declarations.some(ts.isTypeOnlyExportDeclaration)) typesOnly.add(resolve(each));
    entry.exported = exports.map(resolve).sort(byName);
    for (const symbol of entry.exported) if (!homes.has(symbol)) homes.set(symbol, entry.file);
  }

  return entries.map(({ name, file, module, exported }) => {
    const named = [];
    const link = (symbol) =>
      `[${code(symbol.name)}](${homes.get(symbol) === file ? '' : homes.get(symbol)}#${anchor(symbol)})`;
    const linkTo = (identifier) => {
      const found = checker.getSymbolAtLocation(identifier);
      const symbol = found && resolve(found);
      if (!symbol || !(homes.has(symbol) || isWorthASection(symbol, program))) return undefined;
      if (!homes.has(symbol)) {
        // Links go by name, so of two types with one name the second stays without a section.
        if ([...homes].some(([other, home]) => home === file && other.name === symbol.name)) return undefined;
        homes.set(symbol, file);
        named.push(symbol);
      }
      return link(symbol);
    };
    const section = (symbol) => [
      `### ${code(heading(symbol))}`,
      ...(homes.get(symbol) === file ? describe(symbol, checker, linkTo) : [`The same as ${link(symbol)}.`]),
    ];

    const values = exported.filter(isValue);
    for (const symbol of values)
      assert(commentOf(symbol.valueDeclaration), `${name} exports ${symbol.name} with no doc comment.`);
    const blocks = [
      /^\/\/ `.*?`: (.*)/.exec(module.text)?.[1].replace(/^./, (first) => first.toUpperCase()),
      values.map((symbol) => `[${code(symbol.name)}](#${anchor(symbol)})`).join(', '),
      '## Functions and classes',
      ...values.flatMap(section),
      '## Types',
      ...exported.filter((symbol) => !isValue(symbol)).flatMap(section),
    ];
    // The list grows meanwhile.
    const sections = new Map();
    for (const symbol of named) sections.set(symbol, section(symbol));
    if (named.length)
      blocks.push('## Types that are not exported', ...named.sort(byName).flatMap((symbol) => sections.get(symbol)));
    return { file, title: code(name), source: 'the doc comments', blocks };
  });
}

function entryPoints() {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  return Object.entries(exports)
    .filter(([, { types }]) => types)
    .map(([key, { types }]) => ({
      name: key.replace('.', 'perdure'),
      file: `${key.slice(2) || 'perdure'}.md`,
      path: types.replace('./dist/', '').replace('.d.ts', '.ts'),
    }));
}

/** Leaves out other packages' types, and those that only compute a type. */
function isWorthASection({ declarations: [node] = [] }, program) {
  if (!node || node.getSourceFile().isDeclarationFile || program.isSourceFileFromExternalLibrary(node.getSourceFile()))
    return false;
  if (!ts.isTypeAliasDeclaration(node)) return ts.isInterfaceDeclaration(node);
  return !node.typeParameters || (Boolean(commentOf(node)) && !ts.isConditionalTypeNode(node.type));
}

const isFunction = ({ flags }) => Boolean(flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Variable));
const isValue = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Value) && !typesOnly.has(symbol);
const byName = (a, b) => a.name.localeCompare(b.name, 'en');
/** The word before a type keeps `Image` apart from `image` in a link. */
const heading = (symbol) =>
  isFunction(symbol) ? `${symbol.name}()` : `${isValue(symbol) ? 'class' : 'type'} ${symbol.name}`;
const anchor = (symbol) => heading(symbol).toLowerCase().replace('()', '').replace(' ', '-');
