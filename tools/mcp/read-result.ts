import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { canonicalJson, isJsonObject } from '../../contracts/rules/json';
import { formatBytes } from '../../contracts/rules/sizes';
import type { ImageType } from '../../contracts/wire/outcome';
import { imageTypeOf } from '../../util/image-files';
import { replaceInexact } from '../../util/json-numbers';
import type { Redact } from '../../util/redact';
import { image, isImage } from '../result/image';
import { ToolError } from '../tool-error';

/** A result as the model should read it. Servers often say one thing twice, as text and as data: it is kept once. */
export function readResult({ content = [], structuredContent }: CallToolResult): unknown {
  if (structuredContent === undefined) return joined(content.map(readBlock));
  const unsaid = new Map(content.map((block) => [payloadOf(block) ?? block, block]));
  const binary = new Map([...unsaid].filter(([, block]) => block.type !== 'text'));
  const data: unknown = JSON.parse(exactJson(content, structuredContent), (_, value) => {
    unsaid.delete(value);
    const block = binary.get(value);
    return block ? readBlock(block) : value;
  });
  const rest = [...unsaid.values()].filter((block) => block.type !== 'text' || !spells(block.text, structuredContent));
  return rest.length ? { structuredContent: data, content: joined(rest.map(readBlock)) } : data;
}

/** A result that the server marked as an error. Its text is the message, and all else goes in the details. */
export function readError({ content: all = [], structuredContent: data }: CallToolResult, redact: Redact): ToolError {
  const texts = all.flatMap((block) => (block.type === 'text' ? block.text : []));
  const content = all.filter((block) => block.type !== 'text');
  const structuredContent = data === undefined ? undefined : JSON.parse(exactJson(all, data));
  const details = content.length || data !== undefined ? readResult({ content, structuredContent }) : undefined;
  const message = redact(texts.join('\n')).trim() || 'The server reported an error and gave no message.';
  return new ToolError(message, { details: redactAll(details, redact) });
}

/** For blocks that have been read: their own fields no longer matter, and text that came as base64 is in the clear. */
function redactAll(value: unknown, redact: Redact): unknown {
  if (typeof value === 'string') return redact(value);
  if (Array.isArray(value)) return value.map((item) => redactAll(item, redact));
  if (!isJsonObject(value) || isImage(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), redactAll(item, redact)]));
}

/** Parsing has rounded long numbers in `data`. A text that spells it still has their digits, which are kept as strings. */
function exactJson(content: ContentBlock[], data: unknown): string {
  const twin = content.find((block) => block.type === 'text' && spells(block.text, data));
  if (twin?.type !== 'text') return JSON.stringify(data);
  return replaceInexact(twin.text, (decimal) => `"${decimal}"`);
}

function joined(parts: unknown[]): unknown {
  if (parts.length < 2) return parts[0] ?? null;
  return parts.every((part) => typeof part === 'string') ? parts.join('\n') : parts;
}

function payloadOf(block: ContentBlock): unknown {
  if (block.type === 'resource') return 'blob' in block.resource ? block.resource.blob : undefined;
  if (block.type === 'text') return block.text;
  return block.type === 'resource_link' ? undefined : block.data;
}

/** Whether `text` is the JSON of `data`. */
export function spells(text: string, data: unknown): boolean {
  try {
    return canonicalJson(JSON.parse(text)) === canonicalJson(data);
  } catch {
    return false;
  }
}

function readBlock(block: ContentBlock): unknown {
  if (block.type === 'text') return block.text;
  if (block.type === 'image' || block.type === 'audio') return readBinary(block.data, block.mimeType);
  if (block.type === 'resource_link') return block;
  const { uri, mimeType } = block.resource;
  if ('text' in block.resource) return { uri, mimeType, text: block.resource.text };
  return { uri, mimeType, content: readBinary(block.resource.blob, mimeType) };
}

function readBinary(base64: string, mimeType = 'application/octet-stream'): unknown {
  const seen = imageTypeOf(Buffer.from(base64, 'base64'));
  if (seen || mimeType.startsWith('image/')) return image(base64, seen ?? (mimeType as ImageType));
  if (/^text\/|[/+](json|xml)$/.test(mimeType)) return Buffer.from(base64, 'base64').toString();
  return `[${mimeType} left out: ${formatBytes(Buffer.byteLength(base64, 'base64'))} that a model cannot read]`;
}
