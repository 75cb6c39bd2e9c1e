import { isJsonObject } from '../../contracts/json';
import type { ToolSummary } from '../../contracts/plan';
import { type Located, readJsonFile } from '../catalog/json-file';
import { toCatalog } from '../catalog/read-catalog';
import { checkGold, type EvalQuery } from './evaluate-router';

const EXAMPLE = '{ "query": "Refund my order", "gold": ["refund"] }';

/** Reads `{ tools?, queries }`, an array of queries, or one query a line. */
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
