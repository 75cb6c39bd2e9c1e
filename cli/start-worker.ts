import { messageOf } from '../contracts/rules/text';
import { stackFrames } from '../util/stack-frames';
import type { LogLine, Worker, WorkerOptions } from '../worker';
import { fail } from './exit';
import { workerLibrary } from './server';

export type Log = (line: LogLine) => void;

export function logLine(level: LogLine['level'], message: string, fields: object = {}): LogLine {
  return { time: new Date().toISOString(), level, message, ...fields };
}

let hasWorked = false;

/** A worker for a command that handles signals itself. */
export function createCliWorker(options: WorkerOptions & { log: Log }): Promise<Worker> {
  // One tool's forgotten `await` must not end every call in flight.
  if (!hasWorked)
    process.on('unhandledRejection', (error) =>
      options.log(
        logLine('error', 'A promise was rejected and nothing handled it', {
          error: messageOf(error),
          stack: stackFrames(error),
        }),
      ),
    );
  hasWorked = true;
  // The worker's own handler drains it first.
  process.off('uncaughtException', fail);
  return workerLibrary().createWorker({ ...options, signals: [] });
}

/** Runs a worker until `stopped`, and resolves once it has drained. */
export async function serveUntil(worker: Worker, stopped: Promise<unknown>, onStop: () => void): Promise<void> {
  await Promise.race([worker.run(), stopped]);
  onStop();
  await worker.shutdown();
}

/** A log line for a person. */
export function describeLog({ message, tool, source, outcome, error, stack }: LogLine): string {
  const subject = source && source !== 'run' ? `${tool} (${source})` : tool;
  return [message, subject, outcome, error].filter(Boolean).join(': ') + (stack ? `\n${stack}` : '');
}
