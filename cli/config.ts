import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { nearestFirst } from '../contracts/rules/text';
import type { Agent, Config } from '../index';
import { configFilesIn } from '../util/find-project';
import { parseOptions } from '../util/options';
import { ImportError, importDefault } from './import-config';
import type { ConfigFlags } from './options';
import { warn } from './output';

/** The config file that was named, else the project's, if it has one. */
export function configFile({ config: named }: ConfigFlags): string | undefined {
  const [file, ...others] = named === undefined ? configFilesIn('.') : [named];
  if (file === undefined) return undefined;
  if (others.length)
    throw new Error(`This folder has several configs: ${[file, ...others].join(', ')}. Keep one, or pass --config.`);
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) return file;
  throw new Error(`There is no config file at ${resolve(file)}. Check the path after --config.`);
}

export async function findConfig(flags: ConfigFlags): Promise<Config | undefined> {
  const file = configFile(flags);
  return file === undefined ? undefined : checked(file, await importDefault(file));
}

/** For a command that needs only the server, which must work on the day when the config does not. */
export async function tryConfig(flags: ConfigFlags): Promise<{ config?: Config; broken?: ImportError }> {
  try {
    return { config: await findConfig(flags) };
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    warn(`Going on without the config. ${error.message}`);
    return { broken: error };
  }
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

function checked(file: string, value: unknown): Config {
  const shape = 'export default { agents: [defineAgent({ ... })] }';
  if (value === undefined) throw new Error(`${file} has no default export. End it with: ${shape}`);
  if (!Object(value).agents) throw new Error(`${file} exports no agents. End it with: ${shape}`);
  // Loaded here, so that a command that finds no config does not pay for zod.
  const { CONFIG } = require('../worker/config') as typeof import('../worker/config');
  if (!parseOptions(CONFIG, value, file).agents.length)
    throw new Error(`${file}: agents must list one or more results of defineAgent().`);
  return value as Config;
}
