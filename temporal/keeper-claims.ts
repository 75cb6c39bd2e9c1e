// Which keeper owns a folder. A claim is a numbered file that names its keeper's socket, and the highest one counts.
// Socket names are random and the system closes a dead keeper's socket, so no pid or port is ever trusted.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { linkSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Not in the server's folder, whose path may pass the hundred or so bytes that a socket's path can have. */
export function newSocketPath(): string {
  return join(process.platform === 'win32' ? '\\\\.\\pipe' : tmpdir(), `perdure-${randomBytes(10).toString('hex')}`);
}

/** A connection to the folder's living keeper, if it has one. */
export function reachKeeper(dir: string): Promise<Socket | undefined> {
  return reach(dir, latest(dir));
}

/** Whether the keeper that is listening on `socketPath` now owns the folder. */
export async function claim(dir: string, socketPath: string): Promise<boolean> {
  const previous = latest(dir);
  const rival = await reach(dir, previous);
  rival?.destroy();
  if (rival) return false;

  const mine = previous + 1;
  const draft = join(dir, `keeper.draft-${process.pid}`);
  writeFileSync(draft, socketPath);
  try {
    // A link appears whole, and fails when the name is taken.
    linkSync(draft, claimFile(dir, mine));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft);
  }
  // The name may have been free only because a later owner had cleared it away.
  if (latest(dir) !== mine) return false;
  for (const old of numbers(dir).filter((number) => number < mine)) rmSync(claimFile(dir, old), { force: true });
  return true;
}

async function reach(dir: string, number: number): Promise<Socket | undefined> {
  try {
    const socketPath = readFileSync(claimFile(dir, number), 'utf8');
    // A power cut can leave the file empty.
    if (!socketPath) return undefined;
    const socket = connect({ path: socketPath });
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(code)) return undefined;
    throw error;
  }
}

const claimFile = (dir: string, number: number): string => join(dir, `keeper.${number}`);
const latest = (dir: string): number => Math.max(0, ...numbers(dir));
const numbers = (dir: string): number[] =>
  readdirSync(dir).flatMap((name) => /(?<=^keeper\.)\d+$/.exec(name)?.map(Number) ?? []);
