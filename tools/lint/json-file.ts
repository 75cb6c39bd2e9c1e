import { readFile, stat } from 'node:fs/promises';
import type { Node, ParseError } from 'jsonc-parser';
import type { Json } from '../../contracts/rules/json';
import { formatBytes } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import { decodeText } from '../../util/decode-text';

const MOST_BYTES = 64 * 2 ** 20;
// A level of arguments takes two or three levels of schema.
const MOST_DEPTH = 400;

/** A value that knows its place in a file. */
export interface Located {
  value: Json;
  /** The file and the line, to begin an error with. */
  where(): string;
  field(key: string): Located | undefined;
  /** `undefined` unless the value is an array. */
  items(): Located[] | undefined;
}

/** The value of a JSON file, or each value of a JSON Lines file. Comments and trailing commas are allowed. */
export async function readJsonFile(path: string): Promise<Located[]> {
  const { parseTree, printParseErrorCode, getNodeValue, findNodeAtLocation } =
    require('jsonc-parser') as typeof import('jsonc-parser');
  const text = await readText(path);
  const whereIs = (offset: number): string => `${path}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}`;
  const conflict = /^(?:<{7}|={7}|>{7})/m.exec(text);
  if (conflict) throw new Error(`${whereIs(conflict.index)}: a merge conflict is unresolved. Keep one side of it.`);
  const tooDeep = new Error(`${path} nests deeper than the limit of ${MOST_DEPTH} levels. Flatten it.`);

  function parse(source: string, start: number): { values: Located[]; error?: ParseError } {
    const errors: ParseError[] = [];
    const tree = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0]) return { values: [], error: { ...errors[0], offset: start + errors[0].offset } };
    if (tree) check(tree, start, 0);
    return { values: tree ? [locate(tree, start, getNodeValue(tree))] : [] };
  }

  function check({ type, children = [] }: Node, start: number, depth: number): void {
    if (depth > MOST_DEPTH) throw tooDeep;
    const keys = new Set<string>();
    for (const child of children) {
      const [key, value] = type === 'object' ? (child.children as [Node, Node]) : [undefined, child];
      if (key && keys.has(key.value))
        throw new Error(`${whereIs(start + key.offset)}: the key "${key.value}" appears twice. Remove one.`);
      keys.add(key?.value);
      check(value, start, depth + 1);
    }
  }

  function locate(node: Node, start: number, value: Json): Located {
    const inner = (child: Node, key: string | number): Located => locate(child, start, Object(value)[key]);
    return {
      value,
      where: () => whereIs(start + node.offset),
      field(key) {
        const child = findNodeAtLocation(node, [key]);
        return child && inner(child, key);
      },
      items: () => (node.type === 'array' ? node.children?.map(inner) : undefined),
    };
  }

  try {
    const whole = parse(text, 0);
    // In JSON Lines, a second value follows an object that began and ended on one line.
    const ended = whole.error && printParseErrorCode(whole.error.error) === 'EndOfFileExpected';
    const isLines = ended && /^[ \t]*\{.*\}\s*$/m.test(text.slice(0, whole.error?.offset));
    const parts = isLines ? Array.from(text.matchAll(/[^\r\n]+/g), (line) => parse(line[0], line.index)) : [whole];
    const error = parts.find((part) => part.error)?.error;
    if (!error) return parts.flatMap(({ values }) => values);
    const problem = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    const found = clip(text.slice(error.offset, error.offset + error.length), 40) || 'the end';
    throw new Error(
      `${whereIs(error.offset)}: this is not valid JSON (${problem.toLowerCase()} at ${found}). Correct it.`,
    );
  } catch (error) {
    throw error instanceof RangeError ? tooDeep : error;
  }
}

async function readText(path: string): Promise<string> {
  let bytes: Buffer;
  try {
    const { size } = await stat(path);
    if (size > MOST_BYTES) throw new Error(`it is ${formatBytes(size)}, over the limit of ${formatBytes(MOST_BYTES)}`);
    bytes = await readFile(path);
  } catch (cause) {
    throw new Error(`Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
  const text = decodeText(bytes);
  if (text === undefined) throw new Error(`${path} is not UTF-8 text. Save it again as UTF-8.`);
  return text;
}
