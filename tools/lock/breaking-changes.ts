import { canonicalJson, type Json, type JsonSchema } from '../../contracts/rules/json';
import { listOf, resolveRef } from '../../contracts/rules/json-schema';
import { clip } from '../../contracts/rules/text';
import { subschemas } from '../../util/subschemas';
import { admits, allOf, type Shape, shapesIn } from '../schema/shapes';
import { kindsOf, stricterKeywords, type ValueKind, valuesOf } from './value-kinds';

/** Keywords whose effect is not worked out. Any change to one counts as breaking. */
const OPAQUE = [
  ...['not', 'if', 'then', 'else', 'dependentRequired', 'dependentSchemas', 'dependencies', 'patternProperties'],
  ...['contains', 'minContains', 'maxContains', 'unevaluatedItems', 'unevaluatedProperties'],
];
const MOST_GAPS = 20;

const WORDING = {
  input: { refused: 'no longer accepts', required: 'is now required', bound: 'has a new or stricter' },
  output: { refused: 'may now be', required: 'may now be missing', bound: 'has lost or loosened its' },
};

interface Gap {
  path: string[];
  text: string;
}

/**
 * How `after` breaks those who relied on `before`. An input must still accept all that it did, and an output must
 * give nothing that it did not. So one side writes values, the other reads them, and a gap is what it cannot read.
 */
export function breakingChanges(before: JsonSchema, after: JsonSchema, side: 'input' | 'output'): string[] {
  const [writerRoot, readerRoot] = side === 'input' ? [before, after] : [after, before];
  const [writerShapes, readerShapes] = [shapesIn(writerRoot), shapesIn(readerRoot)];
  const say = WORDING[side];
  const identify = identifier();
  const failed = new Map<string, Gap[]>();
  // A pair that is met again inside itself is taken to hold, which ends recursion.
  const assumed = new Set<string>();

  function compare(writer: Json, reader: Json): Gap[] {
    const [writers, readers] = [writerShapes(writer), readerShapes(reader)];
    const key = `${identify(writers)}>${identify(readers)}`;
    if (assumed.has(key)) return [];
    const known = failed.get(key);
    if (known) return known;
    const earlier = assumed.size;
    assumed.add(key);
    const gaps = writers.flatMap(kindsOf).flatMap((kind) => nearestBranch(kind, readers));
    if (!gaps.length) return gaps;
    // What held only on the strength of this pair is no longer known to.
    for (const pair of [...assumed].slice(earlier)) assumed.delete(pair);
    failed.set(key, gaps.slice(0, MOST_GAPS));
    return gaps.slice(0, MOST_GAPS);
  }

  function nearestBranch(kind: ValueKind, readers: Shape[]): Gap[] {
    const fitting = readers.filter((reader) => admits(reader, kind.type, kind.value));
    // Among objects, a branch with another tag can only confuse the report.
    const tagged = fitting.filter((reader) => sharesTags(kind.shape, reader));
    let nearest: Gap[] | undefined;
    for (const reader of tagged.length ? tagged : fitting) {
      const gaps = compareKind(kind, reader);
      if (!gaps.length) return gaps;
      if (!nearest || gaps.length < nearest.length) nearest = gaps;
    }
    const values = kind.value === undefined ? `any ${kind.type}` : clip(JSON.stringify(kind.value), 60);
    return nearest ?? [{ path: [], text: `${say.refused} ${values}` }];
  }

  function sharesTags(writer: Shape, reader: Shape): boolean {
    return [...writer.fields].every(([name, field]) => {
      const [only, other] = writerShapes(field).flatMap(kindsOf);
      if (only?.value === undefined || other) return true;
      return readerShapes(reader.fields.get(name) ?? true).some((shape) => admits(shape, only.type, only.value));
    });
  }

  function compareKind(kind: ValueKind, reader: Shape): Gap[] {
    const writer = kind.shape;
    const changed = OPAQUE.filter((name) => spell(writer, name, writerRoot) !== spell(reader, name, readerRoot));
    return [
      ...stricterKeywords(reader, kind).map((name) => ({ path: [], text: `${say.bound} ${name}` })),
      ...changed.map((name) => ({ path: [], text: `has another "${name}" rule, which cannot be shown compatible` })),
      ...(kind.type === 'object' ? compareFields(writer, reader) : []),
      ...(kind.type === 'array' ? compareItems(writer, reader) : []),
    ];
  }

  function compareFields(writer: Shape, reader: Shape): Gap[] {
    const [old, current] = side === 'input' ? [writer, reader] : [reader, writer];
    const all = (shape: Shape, keyword: string): Json => allOf(valuesOf(shape, keyword));
    const rest = (shape: Shape): Json => all(shape, 'additionalProperties');
    const keys = (shape: Shape): Json => allOf([{ type: 'string' }, all(shape, 'propertyNames')]);
    const gaps = [...new Set([...writer.fields.keys(), ...reader.fields.keys(), ...reader.required])].flatMap(
      (name) => {
        if (old.fields.has(name) && !current.fields.has(name)) return [{ path: [name], text: 'was removed' }];
        if (reader.required.has(name) && !writer.required.has(name)) return [{ path: [name], text: say.required }];
        // A new field breaks nobody, unless a record gave every key a type.
        if (!old.fields.has(name) && typeof rest(old) === 'boolean') return [];
        return under(name, compare(writer.fields.get(name) ?? rest(writer), reader.fields.get(name) ?? rest(reader)));
      },
    );
    if (rest(writer) === false) return gaps;
    if (rest(reader) === false) return [...gaps, { path: [], text: `${say.bound} additionalProperties` }];
    return [
      ...gaps,
      ...under('*', compare(rest(writer), rest(reader))),
      ...under('(key)', compare(keys(writer), keys(reader))),
    ];
  }

  function compareItems(writer: Shape, reader: Shape): Gap[] {
    const tuples = [writer, reader].flatMap((shape) => valuesOf(shape, 'prefixItems'));
    const places = Math.max(0, ...tuples.map((tuple) => listOf(tuple).length));
    const at = ({ parts }: Shape, i: number): Json =>
      allOf(parts.map((part) => listOf(part.prefixItems)[i] ?? part.items ?? true));
    const length = Math.min(places + 1, ...valuesOf(writer, 'maxItems').map(Number));
    return Array.from({ length }, (_, i) =>
      under(i < places ? String(i) : '*', compare(at(writer, i), at(reader, i))),
    ).flat();
  }

  return [...new Set(compare(writerRoot, readerRoot).map(({ path, text }) => `${[side, ...path].join('.')} ${text}`))];
}

function under(name: string, gaps: Gap[]): Gap[] {
  return gaps.map(({ path, text }) => ({ path: [name, ...path], text }));
}

/** Gives equal texts to shapes that make the same demands, however often references and intersections repeat them. */
function identifier(): (shapes: Shape[]) => string {
  const byText = new Map([['{}', 0]]);
  const byPart = new WeakMap<JsonSchema, number>();
  const idOf = (part: JsonSchema): number => {
    if (!byPart.has(part)) {
      const { $ref, $defs, allOf, anyOf, oneOf, ...own } = part;
      const text = JSON.stringify(own);
      byPart.set(part, byText.get(text) ?? byText.size);
      byText.set(text, byPart.get(part) as number);
    }
    return byPart.get(part) as number;
  };
  return (shapes) =>
    [...new Set(shapes.map(({ parts }) => [...new Set([0, ...parts.map(idOf)])].sort().join()))].sort().join('|');
}

/** A keyword's values as text, with all that they refer to. */
function spell(shape: Shape, keyword: string, root: JsonSchema): string {
  const values = valuesOf(shape, keyword);
  const reached = new Set<Json | undefined>(values.map((value) => ({ [keyword]: value })));
  for (const schema of reached)
    for (const [{ $ref }] of subschemas(schema)) if (typeof $ref === 'string') reached.add(resolveRef(root, $ref));
  return canonicalJson([...reached]);
}
