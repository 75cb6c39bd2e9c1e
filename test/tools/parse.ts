import { z } from 'zod';
import { defineTool } from '../../tools/define/define';
import { zodContract } from '../../tools/schema/zod-contract';

export const parse = (schema, raw) => zodContract(schema, 'test').parse(raw);
export const fieldsOf = async (schema, raw) =>
  ((await parse(schema, raw)).errors ?? []).map(({ field }) => field).sort();
export const define = (settings) =>
  defineTool({ name: 'find', description: 'Finds.', input: z.object({}), run: () => 'ok', ...settings });
