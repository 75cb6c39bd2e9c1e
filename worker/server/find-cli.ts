import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';

export interface FindCliOptions {
  /** `false`, like PERDURE_NO_DOWNLOAD=1, forbids the download from Temporal's site. conda-forge is still tried. */
  download?: boolean;
  /** Told what is being installed. By default that goes to stderr. */
  log?: (line: string) => void;
}

interface Source {
  name: string;
  /** Fetches the program into an empty folder and gives its path. */
  fetch(folder: string): Promise<string>;
}

const VERSION = '1.7.0';
const EXE = process.platform === 'win32' ? '.exe' : '';
const DAY_MS = 86_400_000;

/** The path of Temporal's CLI, which holds the embedded server. Installs it for this user when there is none. */
export async function findTemporalCli({ download = true, log = console.error }: FindCliOptions = {}): Promise<string> {
  const named = process.env.TEMPORAL_CLI;
  if (named) {
    if (isProgram(named)) return resolve(named);
    throw new Error(
      `TEMPORAL_CLI is ${named}, which is not a program. Set it to the path of Temporal's CLI, or unset it.`,
    );
  }
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'perdure');
  const cached = join(cache, `temporal-${VERSION}${EXE}`);
  const found = onPath('temporal') ?? [cached].find(isProgram);
  if (found) return found;

  const conda = onPath('micromamba') ?? onPath('mamba') ?? onPath('conda');
  const mayDownload = download && process.env.PERDURE_NO_DOWNLOAD !== '1';
  const failures: string[] = [];
  for (const source of [...(conda ? [condaForge(conda)] : []), ...(mayDownload ? [temporalSite] : [])]) {
    log(`Installing Temporal's CLI ${VERSION} from ${source.name} into ${cache}. This happens once.`);
    try {
      await install(source, cache, cached);
      return cached;
    } catch (error) {
      failures.push(`Installing it from ${source.name} failed: ${(error as Error).message.trim().slice(-500)}`);
    }
  }
  throw new Error(
    [
      "Temporal's CLI, which runs the embedded server, is not on PATH.",
      ...failures,
      ...(mayDownload ? [] : ['Downloading it is switched off.']),
      'Install it with `brew install temporal`, or unpack it from https://docs.temporal.io/cli and set TEMPORAL_CLI.',
      'Or run a server another way, such as `docker compose up`, and set TEMPORAL_ADDRESS.',
    ].join('\n'),
  );
}

/** Each install has its own folder and ends in one rename, so a rival or interrupted one never leaves half a program. */
async function install(source: Source, cache: string, target: string): Promise<void> {
  await mkdir(cache, { recursive: true });
  for (const name of await readdir(cache)) {
    const startedAt = Number(/^installing-(\d+)-/.exec(name)?.[1]);
    if (Date.now() - startedAt > DAY_MS) await rm(join(cache, name), { recursive: true, force: true });
  }
  const folder = await mkdtemp(join(cache, `installing-${Date.now()}-`));
  try {
    await rename(await source.fetch(folder), target);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function condaForge(conda: string): Source {
  return {
    name: 'conda-forge',
    async fetch(folder) {
      const prefix = join(folder, 'env');
      const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
      // A package cache of its own keeps rival installs apart, and leaves no second copy behind.
      const env = { ...process.env, CONDA_PKGS_DIRS: join(folder, 'packages') };
      await promisify(execFile)(conda, [...args, `temporalio-cli=${VERSION}`], { env });
      return join(prefix, 'bin', `temporal${EXE}`);
    },
  };
}

const temporalSite: Source = {
  name: "Temporal's download site",
  async fetch(folder) {
    // The SDK downloads only on the way to starting a server.
    const { TestWorkflowEnvironment } = require('@temporalio/testing') as typeof import('@temporalio/testing');
    const executable = { type: 'cached-download', downloadDir: folder, version: `v${VERSION}` } as const;
    const server = await TestWorkflowEnvironment.createLocal({
      server: { executable, ip: '127.0.0.1', startupTimeout: '60s' },
    });
    await server.teardown();
    return join(folder, `temporal-v${VERSION}${EXE}`);
  },
};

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
