import type { z } from 'zod';
import { nestsDeeperThan } from '../contracts/rules/json';
import { formatBytes, MAX } from '../contracts/rules/sizes';
import { messageOf } from '../contracts/rules/text';
import { parseOptions } from '../util/options';
import { badRequest, HttpError } from './errors';
import type { Route } from './route';

function parse<Value>(schema: z.ZodType<Value>, given: unknown, owner: string): Value {
  try {
    return parseOptions(schema, given, owner);
  } catch (error) {
    throw badRequest(messageOf(error));
  }
}

/** `lists` names the parameters that may be repeated. */
export function readQuery({ query }: Route, request: Request, lists: string[]): unknown {
  const { searchParams } = new URL(request.url);
  const given = [...searchParams].map(([name, value]) => [
    name,
    lists.includes(name) ? searchParams.getAll(name) : value,
  ]);
  return query && parse(query, Object.fromEntries(given), 'The query');
}

/** No body counts as `{}`. */
export async function readBody({ body }: Route, request: Request, maxBytes: number): Promise<unknown> {
  if (!body) return undefined;
  const tooLarge = new HttpError(
    413,
    'TOO_LARGE',
    `A request can be at most ${formatBytes(maxBytes)}. Send less at a time.`,
  );
  if (Number(request.headers.get('content-length')) > maxBytes) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge;
    chunks.push(chunk);
  }
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)) || '{}');
  } catch {
    throw badRequest('The body must be JSON, in UTF-8.');
  }
  if (nestsDeeperThan(json, 2 * MAX.depth)) throw badRequest(`The body can nest at most ${2 * MAX.depth} levels deep.`);
  return parse(body, json, 'The body');
}
