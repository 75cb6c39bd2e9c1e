import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { ORIGINAL_ENV } from '../project';
import { type DevFlags, type FromChild, nextMessage, type Settled, type ToChild } from './messages';
import type { Stamps } from './watch';

/** One process with one version of the user's code. It begins to load that at once. */
export class Generation {
  /** The files that it read, even if they did not load. */
  files: Stamps = {};
  /** Resolves to the reason, once the process is gone. */
  readonly ended: Promise<string>;
  readonly loaded: Promise<unknown>;
  private readonly child: ChildProcess;
  private hasServed = false;

  constructor(flags: DevFlags) {
    // It reads .env for itself, since that may have changed.
    this.child = fork(join(__dirname, 'child.js'), { env: ORIGINAL_ENV });
    let fault: string | undefined;
    this.child.on('error', () => {});
    this.child.on('message', (message: FromChild) => {
      if (message.type === 'read') this.files = message.files;
      if (message.type === 'failed') fault = message.message;
    });
    const gone = Promise.all([once(this.child, 'exit'), once(this.child, 'disconnect')]);
    this.ended = gone.then(
      ([[code, signal]]) => fault ?? `The worker's process ended (${signal ?? `code ${code}`}).`,
      String,
    );
    this.loaded = this.ask({ type: 'load', flags }, 'loaded');
  }

  serve(settled: Settled): Promise<Extract<FromChild, { type: 'serving' }>> {
    this.hasServed = true;
    return this.ask({ type: 'serve', settled }, 'serving');
  }

  /** Resolves once it takes no new work and its ports are free. Calls in flight finish before it has `ended`. */
  async stop(): Promise<void> {
    if (!this.hasServed) this.child.kill('SIGKILL');
    await this.ask({ type: 'stop' }, 'released').catch(() => {});
  }

  private ask<Type extends FromChild['type']>(message: ToChild, reply: Type) {
    this.child.send(message, () => {});
    const failed = this.ended.then((reason) => Promise.reject(new Error(reason)));
    return Promise.race([nextMessage<FromChild, Type>(this.child, reply), failed]);
  }
}
