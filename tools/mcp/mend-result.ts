// The client refuses a whole result over one field that bends the protocol. The call has happened by then, so the
// model needs whatever can be read.
import { isJsonObject, type Json, type JsonObject } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import { spells } from './read-result';

const asText = (value: Json): JsonObject => ({
  type: 'text',
  text: typeof value === 'string' ? value : JSON.stringify(value),
});
const isText = (value: unknown): value is string => typeof value === 'string';
const textsOf = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key, value]) => keys.includes(key) && isText(value)));
// Blocks are decoded leniently later, and the client checks their base64 strictly now.
const base64 = (data: string): string => Buffer.from(data.replace(/^data:[^,]*,/, ''), 'base64').toString('base64');

/** The result of a `tools/call` in the protocol's form. What has no place there becomes text. */
export function mendResult(raw: JsonObject): JsonObject {
  const { resultType, content, structuredContent: data, isError, _meta, ...rest } = raw;
  if (resultType && resultType !== 'complete') return raw;
  const blocks = [content ?? []].flat().flatMap((block) => (block === null ? [] : [mendBlock(block)]));
  if (data != null && !isJsonObject(data) && !blocks.some(({ text }) => spells(String(text), data)))
    blocks.push(asText(data));
  if (content == null && data == null && Object.keys(rest).length) blocks.push(asText(rest));
  return {
    resultType: 'complete',
    content: blocks,
    ...(data != null && isJsonObject(data) && { structuredContent: data }),
    isError: isError === true || isError === 'true',
  };
}

function mendBlock(given: Json): JsonObject {
  const block = mapOf(given);
  const { type, text, data, uri } = block;
  const resource = mapOf(block.resource);
  if ((type ?? 'text') === 'text' && text !== undefined) return asText(text ?? '');
  if ((type === 'image' || type === 'audio') && isText(data))
    return { type, data: base64(data), mimeType: `${type}/unknown`, ...textsOf(block, ['mimeType']) };
  if (type === 'resource_link' && isText(uri))
    return { type, name: uri, ...textsOf(block, ['uri', 'name', 'title', 'description', 'mimeType']) };
  const about = { uri: '', ...textsOf(resource, ['uri', 'mimeType']) };
  if (type === 'resource' && isText(resource.text)) return { type, resource: { ...about, text: resource.text } };
  if (type === 'resource' && isText(resource.blob))
    return { type, resource: { ...about, blob: base64(resource.blob) } };
  return asText(given);
}

/**
 * Mends a server's bytes, piece by piece. The client drops a whole message whose `_meta` is null before any hook sees
 * it. In a JSON string these quotes would be escaped, so only a field matches.
 */
export function nullMetaMender(): (bytes: Uint8Array, isLast?: boolean) => Buffer {
  let held = '';
  return (bytes, isLast) => {
    const text = (held + Buffer.from(bytes).toString('latin1')).replace(/"_meta": ?null/g, '"_meta":{}');
    held = isLast || /[\r\n]$/.test(text) ? '' : text.slice(-'"_meta": nul'.length);
    return Buffer.from(text.slice(0, text.length - held.length), 'latin1');
  };
}
