import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { canonicalJson } from '../../contracts/json';
import type { ImageType } from '../../contracts/outcome';
import { formatBytes } from '../../contracts/sizes';
import type { Redact } from '../builtin/redact';
import { image } from '../image';
import { ToolError } from '../tool-error';

/** A result as the model should read it. Servers often say one thing twice, as text and as data: it is kept once. */
export function readResult({ content = [], structuredContent }: CallToolResult): unknown {
  if (structuredContent === undefined) return joined(content.map(readBlock));
  const unsaid = new Map(content.map((block) => [payloadOf(block) ?? block, block]));
  const binary = new Map([...unsaid].filter(([, block]) => block.type !== 'text'));
  const data: unknown = JSON.parse(JSON.stringify(structuredContent), (_, value) => {
    unsaid.delete(value);
    const block = binary.get(value);
    return block ? readBlock(block) : value;
  });
  const rest = [...unsaid.values()].filter((block) => block.type !== 'text' || !spells(block.text, structuredContent));
  return rest.length ? { structuredContent: data, content: joined(rest.map(readBlock)) } : data;
}

/** A result that the server marked as an error. Its text is the message, and all else goes in the details. */
export function readError(result: CallToolResult, redact: Redact): ToolError {
  const clean = JSON.parse(JSON.stringify(result), (key, value) =>
    typeof value === 'string' && !['type', 'mimeType'].includes(key) ? redact(value) : value,
  ) as CallToolResult;
  const texts = (clean.content ?? []).flatMap((block) => (block.type === 'text' ? block.text : []));
  const content = (clean.content ?? []).filter((block) => block.type !== 'text');
  const details =
    content.length || clean.structuredContent !== undefined ? readResult({ ...clean, content }) : undefined;
  return new ToolError(texts.join('\n').trim() || 'The server reported an error and gave no message.', { details });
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

function spells(text: string, data: unknown): boolean {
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
  if (mimeType.startsWith('image/')) return image(base64, mimeType as ImageType);
  if (/^text\/|[/+](json|xml)$/.test(mimeType)) return Buffer.from(base64, 'base64').toString();
  return `[${mimeType} left out: ${formatBytes(Buffer.byteLength(base64, 'base64'))} that a model cannot read]`;
}
