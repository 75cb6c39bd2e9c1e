import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from '../../util/cache-folder';

export interface Program {
  /** What messages call it. */
  title: string;
  /** Its name on PATH. */
  command: string;
  /** The environment variable that can give its path. */
  variable: string;
  /** The file or folder in the cache that a source's result becomes. */
  installAs: string;
  /** The program's path in that folder. Without it, the file is the program. */
  inside?: string;
  /** Tried in order. */
  sources: ProgramSource[];
  /** What the user can do when it cannot be installed. */
  remedies: string[];
}

export interface ProgramSource {
  name: string;
  /** Fetches a file or folder into an empty folder, and gives its path. */
  fetch(folder: string): Promise<string>;
}

export const EXE = process.platform === 'win32' ? '.exe' : '';
const DAY_MS = 86_400_000;

/** A program's path: from its variable, PATH or the cache. Installs it for this user when there is none. */
export async function findProgram(program: Program, log: (line: string) => void): Promise<string> {
  const { title, variable } = program;
  const named = process.env[variable];
  if (named) {
    if (isProgram(named)) return resolve(named);
    throw new Error(`${variable} is ${named}, which is not a program. Set it to the path of ${title}, or unset it.`);
  }
  const target = join(cacheFolder(), program.installAs);
  const cached = join(target, program.inside ?? '');
  const found = onPath(program.command) ?? [cached].find(isProgram);
  if (found) return found;

  const failures: string[] = [];
  for (const source of program.sources) {
    log(`Installing ${title} from ${source.name} into ${cacheFolder()}. This happens once.`);
    try {
      await install(source.fetch, target);
      return cached;
    } catch (error) {
      failures.push(`Installing it from ${source.name} failed: ${(error as Error).message.trim().slice(-500)}`);
    }
  }
  throw new Error([`${title} is not on PATH.`, ...failures, ...program.remedies].join('\n'));
}

/** Each install has its own folder and ends in one rename, so a rival or interrupted one never leaves half a result. */
export async function install(fetch: ProgramSource['fetch'], target: string): Promise<void> {
  const cache = dirname(target);
  await mkdir(cache, { recursive: true });
  for (const name of await readdir(cache)) {
    const startedAt = Number(/^installing-(\d+)-/.exec(name)?.[1]);
    if (Date.now() - startedAt > DAY_MS) await rm(join(cache, name), { recursive: true, force: true });
  }
  const folder = await mkdtemp(join(cache, `installing-${Date.now()}-`));
  try {
    await rename(await fetch(folder), target).catch((error: unknown) => {
      // A folder cannot replace the one that a rival has just installed.
      if (!existsSync(target)) throw error;
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** conda-forge as a source, if a client of it is on PATH. `keep` is the part of the new environment to install. */
export function condaForge(spec: string, keep = ''): ProgramSource[] {
  const conda = onPath('micromamba') ?? onPath('mamba') ?? onPath('conda');
  if (!conda) return [];
  const fetch = async (folder: string): Promise<string> => {
    const prefix = join(folder, 'env');
    const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec];
    // A package cache of its own keeps rival installs apart, and leaves no second copy behind.
    const env = { ...process.env, CONDA_PKGS_DIRS: join(folder, 'packages') };
    await promisify(execFile)(conda, args, { env });
    return join(prefix, keep);
  };
  return [{ name: 'conda-forge', fetch }];
}

function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name + EXE)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
