import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { types } from 'node:util';
import { messageOf, nearestFirst } from '../contracts/text';
import type { Agent, Config } from '../index';
import type { ConfigFlags } from './options';

const NAMES = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `perdure.config.${extension}`);

/** For each key of a config: the method by which its value is known, and what to write. */
const KEYS: Record<keyof Config, [method: string, example: string]> = {
  agents: ['map', 'a list, as in [defineAgent({ ... })]'],
  blobs: ['put', 'a store, such as folderStore(path) or s3Store({ ... })'],
  encryption: ['encode', 'a codec, such as encryption({ keyId, keys })'],
  tracing: ['exporter.export', '{ exporter }, with an OpenTelemetry span exporter'],
  onApproval: ['call', 'a function'],
};

export function configFilesHere(): string[] {
  return NAMES.filter((name) => existsSync(name));
}

/** The config that was named, else this folder's, if it has one. */
export async function findConfig({ config: named }: ConfigFlags): Promise<Config | undefined> {
  const [file, ...others] = named === undefined ? configFilesHere() : [named];
  if (file === undefined) return undefined;
  if (others.length)
    throw new Error(`This folder has several configs: ${[file, ...others].join(', ')}. Keep one, or pass --config.`);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new Error(`There is no config file at ${resolve(file)}. Check the path after --config.`);
  return checked(file, await defaultExport(file));
}

export async function loadConfig(flags: ConfigFlags): Promise<Config> {
  const config = await findConfig(flags);
  if (config) return config;
  throw new Error(`There is no perdure.config.ts in ${process.cwd()}. Make one with "perdure init", or pass --config.`);
}

/** The agent that was named, or the only one. */
export function chooseAgent(agents: readonly Agent[], name: string | undefined): Agent {
  const [agent, other] = agents.filter((each) => each.name === (name ?? each.name));
  if (agent && (!other || name)) return agent;
  const names = agents.map((each) => each.name);
  const problem = name === undefined ? 'The config has several agents' : `The config has no agent named "${name}"`;
  throw new Error(`${problem}. Pass --agent with one of: ${nearestFirst(name ?? '', names).join(', ')}.`);
}

async function defaultExport(file: string): Promise<unknown> {
  const { createJiti } = require('jiti') as typeof import('jiti');
  const path = resolve(file);
  try {
    const loaded: Record<string, unknown> = Object(await createJiti(path, { interopDefault: false }).import(path));
    return loaded.__esModule || types.isModuleNamespaceObject(loaded) ? await loaded.default : loaded;
  } catch (error) {
    const line = String(Object(error).stack).split(`${path}:`)[1]?.match(/^\d+/)?.[0];
    const reason = messageOf(error).replace(/\nRequire stack:.*/s, '. Install it in this project, or mend the import.');
    throw new Error(`${file}${line ? `:${line}` : ''} could not be loaded. ${reason.replace(/\s+/g, ' ').trim()}`);
  }
}

function checked(file: string, value: unknown): Config {
  const shape = 'export default { agents: [defineAgent({ ... })] }';
  if (value === undefined) throw new Error(`${file} has no default export. End it with: ${shape}`);
  if (!Object(value).agents) throw new Error(`${file} exports no agents. End it with: ${shape}`);
  for (const [key, setting] of Object.entries(value as object)) {
    if (!Object.hasOwn(KEYS, key)) {
      const known = nearestFirst(key, Object.keys(KEYS)).join(', ');
      throw new Error(`${file} has the unknown key "${key}". A config takes: ${known}.`);
    }
    const [method, example] = KEYS[key as keyof Config];
    if (setting !== undefined && typeof method.split('.').reduce((part, name) => part?.[name], setting) !== 'function')
      throw new Error(`${file}: ${key} must be ${example}.`);
  }
  const config = value as Config;
  if (!config.agents.length || !config.agents.every((agent) => agent?.plan))
    throw new Error(`${file}: agents must list one or more results of defineAgent().`);
  return config;
}
