import { z } from 'zod';
import { READ_RESULT } from '../../contracts/wire/plan';
import { defineTool } from '../define/define';
import type { Tool } from '../tool';
import { ToolError } from '../tool-error';

const MATCHES = 20;
const AROUND_BYTES = 150;

/** The built-in tool with which the model reads a result that was too large to show whole. */
export function readResultTool(load: (id: string) => Promise<Uint8Array | undefined>, inlineBytes: number): Tool {
  // A page must itself stay inline, also when JSON escapes much of it.
  const longest = Math.min(50_000, Math.floor(inlineBytes / 2.5));
  return defineTool({
    name: READ_RESULT,
    description:
      'Read more of a tool result that was truncated and came with a result_id. ' +
      'It returns one page from offset, or with search, the places where that text occurs.',
    input: z.object({
      result_id: z.string().max(300).describe('From the truncated result.'),
      offset: z.int().min(0).default(0).describe('The byte to start at, such as next_offset or the offset of a match.'),
      length: z.int().min(1).optional().describe(`Bytes to read, at most ${longest}.`),
      search: z.string().min(1).max(200).optional().describe('Exact text to find. Case matters.'),
    }),
    effect: 'read',
    async run({ result_id, offset, length = 20_000, search }) {
      const stored = await load(result_id);
      if (!stored)
        throw new ToolError(
          'No stored result has this id. Check it. If it is right, the result was deleted or is on another worker, and only making the call again can bring it back.',
        );
      const data = Buffer.from(stored.buffer, stored.byteOffset, stored.byteLength);
      if (offset > data.length)
        throw new ToolError(`offset is past the end of the result, which has ${data.length} bytes.`);
      const found = search ? find(data, search, offset, longest) : page(data, offset, Math.min(length, longest));
      return { total_bytes: data.length, ...found };
    },
  });
}

function page(data: Buffer, offset: number, length: number): object {
  const start = characterStart(data, offset);
  // At least one whole character, so that paging always moves on.
  const end = characterStart(data, Math.min(data.length, start + Math.max(length, 4)));
  return { offset: start, text: data.toString('utf8', start, end), next_offset: end < data.length ? end : null };
}

function find(data: Buffer, search: string, offset: number, room: number): object {
  const matches: { offset: number; text: string }[] = [];
  const size = Buffer.byteLength(search);
  const most = Math.max(1, Math.min(MATCHES, Math.floor(room / (size + 2 * AROUND_BYTES))));
  let at = data.indexOf(search, offset);
  for (; at >= 0 && matches.length < most; at = data.indexOf(search, at + size)) {
    const [start, end] = [Math.max(0, at - AROUND_BYTES), Math.min(data.length, at + size + AROUND_BYTES)];
    matches.push({ offset: at, text: data.toString('utf8', characterStart(data, start), characterStart(data, end)) });
  }
  return { matches, next_offset: at < 0 ? null : at };
}

/** Steps back over UTF-8 continuation bytes. */
function characterStart(data: Buffer, offset: number): number {
  let at = offset;
  while (at > 0 && ((data[at] ?? 0) & 0xc0) === 0x80) at--;
  return at;
}
