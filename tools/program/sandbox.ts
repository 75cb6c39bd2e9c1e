import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { formatBytes, PROGRAM } from '../../contracts/rules/sizes';
import { messageOf } from '../../contracts/rules/text';
import { loadPeer } from '../../util/load-peer';
import { pool } from '../../util/pool';
import type { SandboxJob, SandboxState } from './thread';

export const TOO_MUCH_OUTPUT = `What a program returns, and the arguments of the calls that it makes at one time, can each be at most ${formatBytes(PROGRAM.outputBytes)}.`;

export const TOO_MUCH_TIME = `The program computed for more than ${PROGRAM.ms / 1000} s.`;

/** The sandbox stops a program itself, which keeps its logs. It cannot while one of its built-ins is at work. */
const GRACE_MS = 5000;

export const loadSandbox = (): typeof import('quickjs-emscripten') => loadPeer('quickjs-emscripten', 'codeMode');

/** Each may take all of its memory. */
const threads = pool(2);

/** Runs a program in a thread of its own, so that no program can hold up the worker's heartbeats. */
export function runInSandbox(job: SandboxJob, signal: AbortSignal): Promise<SandboxState> {
  return threads(async () => {
    signal.throwIfAborted();
    const thread = new Worker(join(__dirname, 'thread.js'), {
      workerData: job,
      env: {},
      execArgv: [],
      resourceLimits: { stackSizeMb: 16 },
    });
    const late = AbortSignal.timeout(PROGRAM.ms + GRACE_MS);
    try {
      const [state] = await once(thread, 'message', { signal: AbortSignal.any([signal, late]) });
      return state as SandboxState;
    } catch (error) {
      signal.throwIfAborted();
      const message = late.aborted ? TOO_MUCH_TIME : `The sandbox failed: ${messageOf(error)}`;
      return { fault: { message }, logs: '', calls: [] };
    } finally {
      await thread.terminate();
    }
  });
}
