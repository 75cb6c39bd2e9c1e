import type { Json } from '../../contracts/rules/json';
import { fieldName, subschemas } from '../../util/subschemas';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES: unknown[] = ['string', 'integer', 'number', 'boolean'];

/** On HTTP, `x-mcp-header` copies a field into a header. The protocol forbids a tool whose marks are not valid. */
export function assertValidHeaders(inputSchema: Json | undefined): void {
  const taken = new Set<string>();
  for (const [{ 'x-mcp-header': header, type }, path] of subschemas(inputSchema)) {
    if (header === undefined) continue;
    const isPlainField = path.length > 0 && path.every((step, index) => index % 2 || step === 'properties');
    const name = typeof header === 'string' ? header.toLowerCase() : '';
    if (!isPlainField || !HEADER_TYPES.includes(type) || !HEADER_NAME.test(name) || taken.has(name))
      throw new Error(`the x-mcp-header of ${fieldName(path)} is not valid`);
    taken.add(name);
  }
}
