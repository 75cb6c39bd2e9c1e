import { posix } from 'node:path';
import { type Archive, damaged } from './archive';
import { decode } from './reader';

/** An element. Its name has no namespace prefix, since programs choose their own. */
export interface XmlNode {
  name: string;
  attributes: Record<string, string>;
  children: XmlNode[];
  text: string;
}

export interface Relationship {
  id: string;
  /** The last word of its type, such as `slide`. */
  type: string;
  part: string;
}

const MAX_DEPTH = 400;

/** Parses a part. An element for which `consume` answers true is dropped once read, which keeps a long sheet small. */
export async function readXml(archive: Archive, part: string, consume?: (node: XmlNode) => boolean): Promise<XmlNode> {
  const bytes = await archive.read(part);
  if (!bytes) throw damaged(`it has no ${part}`);
  return parseXml(decode(bytes), part, consume);
}

export function parseXml(xml: string, part: string, consume?: (node: XmlNode) => boolean): XmlNode {
  const { Parser } = require('htmlparser2') as typeof import('htmlparser2');
  const root: XmlNode = { name: '', attributes: {}, children: [], text: '' };
  const open = [root];
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (open.length > MAX_DEPTH) throw damaged(`${part} nests over ${MAX_DEPTH} deep`);
        open.push({ name: name.slice(name.indexOf(':') + 1), attributes, children: [], text: '' });
      },
      ontext(text) {
        (open.at(-1) as XmlNode).text += text;
      },
      onclosetag() {
        const node = open.pop() as XmlNode;
        // A fallback repeats its neighbour for older programs.
        if (node.name !== 'Fallback' && !consume?.(node)) open.at(-1)?.children.push(node);
      },
    },
    { xmlMode: true },
  );
  parser.write(xml);
  if (open.length > 1) throw damaged(`${part} is cut short`);
  return root;
}

/** The outermost elements under `node` that have one of these names, in order. */
export function findAll(node: XmlNode | undefined, ...names: string[]): XmlNode[] {
  return (node?.children ?? []).flatMap((child) => (names.includes(child.name) ? child : findAll(child, ...names)));
}

export const find = (node: XmlNode | undefined, name: string): XmlNode | undefined => findAll(node, name)[0];

export const isOn = (value: string | undefined): boolean => value === '1' || value === 'true';

/** The parts that `part` refers to. The archive's own are those of the part `''`. */
export async function relationshipsOf(archive: Archive, part: string): Promise<Relationship[]> {
  const { dir, base } = posix.parse(part);
  const list = posix.join(dir, '_rels', `${base}.rels`);
  if (!archive.has(list)) return [];
  return findAll(await readXml(archive, list), 'Relationship').map(({ attributes: { Id, Type, Target } }) => ({
    id: Id ?? '',
    type: posix.basename(Type ?? ''),
    part: posix.resolve('/', dir, Target ?? '').slice(1),
  }));
}

/** The relationship that an element's `r:id` names. */
export function relatedTo({ attributes }: XmlNode, relationships: Relationship[]): Relationship | undefined {
  const [, wanted] = Object.entries(attributes).find(([name]) => name.endsWith(':id')) ?? [];
  return relationships.find(({ id }) => id === wanted);
}

/** The workbook or the presentation, with the parts that it refers to. */
export async function readMainPart(archive: Archive, name: string): Promise<[XmlNode, Relationship[]]> {
  const part = (await relationshipsOf(archive, '')).find(({ type }) => type === 'officeDocument')?.part;
  const main = part === undefined ? undefined : find(await readXml(archive, part), name);
  if (!main || part === undefined) throw damaged(`it holds no ${name}`);
  return [main, await relationshipsOf(archive, part)];
}
