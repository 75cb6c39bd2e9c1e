import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { canonicalJson, isJsonObject, type JsonSchema } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import { messageOf } from '../../contracts/rules/text';
import { type Located, readJsonFile } from '../lint/json-file';

export const LOCK_FILE = 'perdure.lock.json';
const LOCK_VERSION = 1;

/** One version of one agent's tool. Its schemas hold no descriptions. */
export interface LockedTool {
  agent: string;
  name: string;
  version: number;
  input: JsonSchema;
  output?: JsonSchema;
}

/** The contents of a lock file: the tool schemas that open runs may rely on. */
export interface Lock {
  lockVersion: typeof LOCK_VERSION;
  tools: LockedTool[];
}

export function keyOf({ agent, name, version }: Pick<LockedTool, 'agent' | 'name' | 'version'>): string {
  return JSON.stringify([agent, name, version]);
}

/** Reads a lock file, or gives `undefined` where there is none yet. */
export async function readLock(path: string = LOCK_FILE): Promise<Lock | undefined> {
  if (!existsSync(path)) return undefined;
  const [root, second] = await readJsonFile(path);
  const version = root?.field('lockVersion')?.value;
  if (typeof version === 'number' && version > LOCK_VERSION)
    throw new Error(`${path} has lockVersion ${version}, which a newer Perdure wrote. Upgrade Perdure.`);
  const entries = root?.field('tools')?.items();
  if (version !== LOCK_VERSION || !entries || second)
    throw damaged(path, 'it needs "lockVersion": 1 and a "tools" list');
  const tools = new Map<string, LockedTool>();
  for (const entry of entries) {
    const tool = toLockedTool(entry);
    if (tools.has(keyOf(tool)))
      throw new Error(
        `${entry.where()}: ${tool.name}@${tool.version} of ${tool.agent} appears twice. Keep the deployed one.`,
      );
    tools.set(keyOf(tool), tool);
  }
  return { lockVersion: version, tools: [...tools.values()] };
}

function toLockedTool({ value, where }: Located): LockedTool {
  const { agent, name, version, input, output } = mapOf(value);
  const named = typeof agent === 'string' && typeof name === 'string' && typeof version === 'number';
  if (named && isJsonObject(input) && (output === undefined || isJsonObject(output)))
    return { agent, name, version, input, ...(output && { output }) };
  throw damaged(where(), 'an entry needs "agent", "name", a numeric "version" and an "input" schema');
}

function damaged(where: string, problem: string): Error {
  return new Error(`${where}: the lock file is damaged: ${problem}. Restore it from version control.`);
}

/** The same tools always give the same bytes, and a crash leaves the old file whole. */
export async function writeLock(path: string, entries: readonly LockedTool[]): Promise<void> {
  // Not `localeCompare`, whose order differs between machines.
  const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
  const tools = entries
    .toSorted((a, b) => order(a.agent, b.agent) || order(a.name, b.name) || a.version - b.version)
    .map(({ agent, name, version, ...schemas }) => ({ agent, name, version, ...JSON.parse(canonicalJson(schemas)) }));
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, `${JSON.stringify({ lockVersion: LOCK_VERSION, tools }, null, 2)}\n`);
    await rename(draft, path);
  } catch (cause) {
    await rm(draft, { force: true });
    throw new Error(`Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}
