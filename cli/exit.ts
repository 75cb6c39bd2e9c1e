import { constants } from 'node:os';
import { CommanderError } from 'commander';
import { messageOf } from '../contracts/rules/text';
import type { RunStatus } from '../contracts/wire/run';
import { note } from './output';

/** Scripts depend on these, so they can never change. */
export const EXIT: Record<RunStatus | 'error' | 'usage', number> = {
  completed: 0,
  error: 1,
  usage: 2,
  failed: 3,
  limit_reached: 4,
  truncated: 5,
  refused: 6,
  cancelled: 7,
};

let outputLost = false;

/** A reader that has gone, as `head` does, is no error. A full disk is one. */
export function guardStreams(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || outputLost) return;
    outputLost = true;
    process.stderr.write(`error: The output could not be written: ${error.message}\n`);
  });
}

/** Exits once all output is written, whatever a config or a tool still holds open. */
export async function exit(code: number = Number(process.exitCode ?? 0)): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((flushed) => stream.write('', flushed));
    // A stream reports its error a tick after the write's callback.
    await new Promise(setImmediate);
  }
  process.exit(outputLost ? EXIT.error : code);
}

export function fail(error: unknown): Promise<never> {
  if (error instanceof CommanderError) return exit(error.exitCode && EXIT.usage);
  note(`error: ${messageOf(error)}`);
  return exit(EXIT.error);
}

/** Resolves at the first SIGINT or SIGTERM, to the code that a shell gives for it. A second one exits at once. */
export function interruption(): Promise<number> {
  let interrupted = false;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM'] as const)
      process.on(signal, () => {
        const code = 128 + constants.signals[signal];
        if (interrupted) process.exit(code);
        interrupted = true;
        resolve(code);
      });
  });
}
