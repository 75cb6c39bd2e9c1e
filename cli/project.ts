import { readFileSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { findProject } from '../util/find-project';

export const ENV_FILE = '.env';

/** The environment before any file added to it. */
export const ORIGINAL_ENV = { ...process.env };

/** Usage texts name their paths so, as in `--lock <file>`. */
const PATH = /^(file|folder|path)$/;

/** Makes a command act on its project from any subfolder. Paths that the user typed still mean what they meant. */
export function enterProject(command: Command): void {
  const from = resolve();
  const project = command.opts().config === undefined && command.name() !== 'init' ? findProject() : undefined;
  if (project && project !== from) {
    const moved = (path: unknown): unknown => {
      if (Array.isArray(path)) return path.map(moved);
      return typeof path === 'string' && path !== '-' ? relative(project, resolve(from, path)) || '.' : path;
    };
    for (const option of command.options) {
      const name = option.attributeName();
      if (PATH.test(/<(\w+)>/.exec(option.flags)?.[1] ?? '') && command.getOptionValueSource(name) === 'cli')
        command.setOptionValueWithSource(name, moved(command.getOptionValue(name)), 'cli');
    }
    for (const [index, argument] of command.registeredArguments.entries())
      if (PATH.test(argument.name())) command.processedArgs[index] = moved(command.processedArgs[index]);
    process.chdir(project);
  }
  readEnvFile(command.opts().envFile);
}

/** Adds the variables of the named file, else of `.env`. One that is already set stays as it is. */
export function readEnvFile(named: string | undefined): void {
  const file = named ?? ENV_FILE;
  // Python's tools often make a folder of this name.
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? true) {
    if (named === undefined) return;
    throw new Error(`There is no file at ${resolve(file)}. Check the path after --env-file.`);
  }
  const text = readFileSync(file, 'utf8');
  if (text.includes('\0')) throw new Error(`${file} holds NUL bytes, as UTF-16 does. Save it as UTF-8.`);
  const { parse } = require('dotenv') as typeof import('dotenv');
  for (const [name, value] of Object.entries(parse(text))) process.env[name] ??= value;
}
