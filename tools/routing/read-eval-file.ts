import { isJsonObject } from '../../contracts/rules/json';
import type { ToolSummary } from '../../contracts/wire/plan';
import { type Located, readJsonFile } from '../lint/json-file';
import { toCatalog } from '../lint/read-catalog';
import { checkGold, type EvalQuery } from './evaluate-router';

const EXAMPLE = '{ "query": "Refund my order", "gold": ["refund"] }';

/**
 * Reads `{ tools?, queries }`, an array of queries, or one query a line. The file is UTF-8, at most 64 MiB and 400
 * levels deep, and may have comments and trailing commas.
 */
export async function readEvalFile(path: string): Promise<{ tools?: ToolSummary[]; queries: EvalQuery[] }> {
  const values = await readJsonFile(path);
  const root = values.length === 1 ? values[0] : undefined;
  const listed = root?.field('tools');
  const tools = listed?.value ? toCatalog(listed) : undefined;
  const names = tools && new Set(tools.map(({ name }) => name));
  const entries = root?.items() ?? root?.field('queries')?.items() ?? values;
  if (!entries.length) throw new Error(`${path} holds no queries. Write each like ${EXAMPLE}.`);
  const queries = entries.map((entry) => {
    const query = toQuery(entry);
    if (names) checkGold(query.gold, names, entry.where());
    return query;
  });
  return { ...(tools && { tools }), queries };
}

function toQuery({ value, where }: Located): EvalQuery {
  const { query, gold } = isJsonObject(value) ? value : { query: undefined, gold: undefined };
  const fault = (problem: string): Error => new Error(`${where()}: ${problem}. Write each query like ${EXAMPLE}.`);
  if (typeof query !== 'string' || !query.trim()) throw fault('"query" is missing, empty or no text');
  const names = [gold].flat();
  if (!names.length || !names.every((name) => typeof name === 'string'))
    throw fault('"gold" must be a tool name or a list of them');
  return { query, gold: names.map((name) => name.trim()) };
}
