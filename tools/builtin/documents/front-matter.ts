import { parse as parseYaml } from 'yaml';
import { isJsonObject } from '../../../contracts/json';
import { messageOf } from '../../../contracts/text';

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
export function readFrontMatter(text: string): FrontMatter {
  const start = text.trimStart();
  for (const { fence, fits, parse } of FORMS) {
    const [whole, block = ''] = fence.exec(start) ?? [];
    if (!whole || !fits(block)) continue;
    const fields = readFields(block, parse);
    const [title] = textsIn(fields.get('title'));
    const tags = TAG_FIELDS.flatMap((name) => tagsIn(fields.get(name)));
    return { title, tags, body: [...textsIn(fields.get('description')), start.slice(whole.length)].join('\n\n') };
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

function readFields(block: string, parse: (text: string) => unknown): Map<string, unknown> {
  try {
    if (block.length > MAX_CHARS) throw new Error(`it is over the limit of ${MAX_CHARS} characters`);
    // The blank line stands for the fence, so that a parser's line numbers are the file's. YAML forbids tab indents.
    const data = parse(`\n${block.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))}`);
    const fields = isJsonObject(data) ? { ...(data.taxonomies as object), ...data } : {};
    return new Map(Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value]));
  } catch (error) {
    const cause = messageOf(error).split('\n')[0]?.replace(/:$/, '');
    throw new Error(`Its front matter cannot be read: ${cause}. Mend it: a value with a colon needs quotes.`);
  }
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
