import { parse as parseYaml } from 'yaml';
import { isJsonObject } from '../../../../contracts/rules/json';
import { messageOf } from '../../../../contracts/rules/text';
import type { Warn } from './reader';

export interface FrontMatter {
  title?: string;
  tags: string[];
  /** The rest of the text, led by the description where there is one. */
  body: string;
}

// The package has a CommonJS build, but types for its ES module alone.
const toml = (text: string): unknown => require('smol-toml').parse(text);
// The failsafe schema keeps `1.10` and `007` as they were written.
const yaml = (text: string): unknown => parseYaml(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' });

/** `fits` tells front matter from prose between two horizontal rules, and from a sample of code or data. */
const FORMS: { fence: RegExp; fits(block: string): boolean; parse(text: string): unknown }[] = [
  {
    fence: /^---(?:yaml|json)?[ \t]*\n([\s\S]*?)(?<=\n)(?:---|\.\.\.)[ \t]*(?:\n|$)/,
    fits: (block) => KNOWN_FIELD.test(block) || opensWith(/^[ \t]*(?:\{|["']?[\p{L}\d_.-]+["']?[ \t]*:)/u)(block),
    parse: yaml,
  },
  {
    fence: /^(?:\+\+\+|---toml)[ \t]*\n([\s\S]*?)(?<=\n)(?:\+\+\+|---)[ \t]*(?:\n|$)/,
    fits: opensWith(/^[ \t]*(?:\[|[\w."'-]+[ \t]*=)/),
    parse: toml,
  },
  { fence: /^(\{\n[\s\S]*?\n\})[ \t]*\n(?=\s*\S)/, fits: isJsonHead, parse: yaml },
];
const TAG_FIELDS = ['tags', 'tag', 'categories', 'category', 'keywords'];
const KNOWN_FIELD = new RegExp(`^(?:title|${TAG_FIELDS.join('|')})[ \\t]*:`, 'im');
const MAX_CHARS = 100_000;

/** Reads YAML, TOML or JSON front matter from text whose lines end in `\n`. */
export function readFrontMatter(text: string, warn: Warn): FrontMatter {
  const start = text.trimStart();
  for (const { fence, fits, parse } of FORMS) {
    const [whole, block = ''] = fence.exec(start) ?? [];
    if (!whole || !fits(block)) continue;
    const { fields, unread } = readFields(block, parse, warn);
    const [title] = textsIn(fields.get('title'));
    const tags = TAG_FIELDS.flatMap((name) => tagsIn(fields.get(name)));
    const body = [...textsIn(fields.get('description')), ...unread, start.slice(whole.length)].join('\n\n');
    return { title, tags, body };
  }
  return { tags: [], body: text };
}

function opensWith(field: RegExp): (block: string) => boolean {
  return (block) => {
    const first = block.split('\n').find((line) => /^\s*[^\s#]/.test(line));
    return first ? field.test(first) : !block.trim();
  };
}

function isJsonHead(block: string): boolean {
  try {
    return Object.keys(JSON.parse(block)).some((name) => ['title', ...TAG_FIELDS].includes(name.toLowerCase()));
  } catch {
    return false;
  }
}

type Parse = (text: string) => unknown;

/** Where the whole cannot be parsed, each field is read alone. `unread` is the text that even then gave no known field. */
function readFields(block: string, parse: Parse, warn: Warn): { fields: Map<string, unknown>; unread: string[] } {
  if (block.length > MAX_CHARS)
    throw new Error(`Its front matter is over the limit of ${MAX_CHARS} characters. Shorten it.`);
  try {
    return { fields: new Map(parseFields(block, parse)), unread: [] };
  } catch (error) {
    const cause = messageOf(error).split('\n')[0]?.replace(/:$/, '');
    warn(`Its front matter is not valid, so each field was read alone: ${cause}. A value with a colon needs quotes.`);
  }
  const unread: string[] = [];
  const entries = block.split(/\n(?=[^\s\]-])/).flatMap((field): [string, unknown][] => {
    try {
      const parsed = parseFields(field, parse);
      if (parsed.length) return parsed;
    } catch {
      // It is taken as it was written.
    }
    const [, written = '', value = ''] = /^(\w+)[ \t]*[:=](.*)/s.exec(field) ?? [];
    const name = written.toLowerCase();
    if (TAG_FIELDS.includes(name)) return [[name, value.replace(/[[\]"']|^\s*- /gm, '').replaceAll('\n', ',')]];
    if (name === 'title' || name === 'description') return [[name, value.replace(/\s+/g, ' ')]];
    unread.push(field.trim());
    return [];
  });
  return { fields: new Map(entries), unread };
}

function parseFields(block: string, parse: Parse): [string, unknown][] {
  // The blank line stands for the fence, so that a parser's line numbers are the file's. YAML forbids tab indents.
  const data = parse(`\n${block.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))}`);
  const fields = isJsonObject(data) ? { ...(data.taxonomies as object), ...data } : {};
  return Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value]);
}

function textsIn(value: unknown): string[] {
  const items = [value].flat().filter((item) => typeof item === 'string' || typeof item === 'number');
  return items.map((item) => String(item).trim()).filter((item) => !['', '~', 'null'].includes(item));
}

function tagsIn(value: unknown): string[] {
  if (typeof value !== 'string') return textsIn(value);
  // `tags: rate limits` is two tags to Jekyll and one to most people. A filter finds either.
  return textsIn(/[,;]/.test(value) ? value.split(/[,;]/) : [value, ...value.split(/\s+/)]);
}
