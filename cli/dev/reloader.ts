import { randomBytes } from 'node:crypto';
import { relative } from 'node:path';
import { messageOf } from '../../contracts/rules/text';
import { CONFIG_FILES } from '../../util/find-project';
import { note, toJson } from '../output';
import { ENV_FILE } from '../project';
import { logLine } from '../start-worker';
import { Generation } from './generation';
import type { DevFlags, FromChild, Settled } from './messages';
import { neighbours, nextChange, type Stamps, stamp } from './watch';

type Serving = Extract<FromChild, { type: 'serving' }>;

/** Keeps the newest code that loads at work. */
export class Reloader {
  private current: Generation | undefined;
  /** With those that are loading or draining. */
  private readonly alive = new Set<Generation>();
  private settled: Settled;
  private stamps: Stamps;
  private stopping = false;

  constructor(private readonly flags: DevFlags) {
    const secret = (): string => randomBytes(24).toString('base64url');
    this.settled = { token: secret(), codecToken: secret(), consolePort: flags.consolePort };
    this.stamps = stamp([
      ...(flags.config ? [flags.config] : CONFIG_FILES),
      flags.envFile ?? ENV_FILE,
      'tsconfig.json',
    ]);
  }

  /** Loads the code as it is now. The code before it stops only if that works. */
  async load(): Promise<Serving> {
    // Taken first, so that an edit during the load counts as a change.
    const before = stamp(Object.keys(this.stamps));
    const next = new Generation(this.flags);
    this.alive.add(next);
    void next.ended.then((reason) => {
      this.alive.delete(next);
      if (this.current !== next || this.stopping) return;
      this.current = undefined;
      this.say('error', `${reason} Save a file to start it again.`);
    });
    await next.loaded.finally(() => {
      this.stamps = { ...next.files, ...before };
    });
    const previous = this.current;
    this.current = undefined;
    await previous?.stop();
    const serving = await next.serve(this.settled);
    this.current = next;
    this.settled = serving.settled;
    return serving;
  }

  /** Loads again after every change, until `stop`. */
  async watch(): Promise<void> {
    for (let broken = false; ; ) {
      const known = Object.keys(this.stamps);
      const files = (): string[] => (broken ? [...known, ...neighbours(known)] : known);
      const changed = await nextChange({ ...stamp(files()), ...this.stamps }, files);
      if (this.stopping) return;
      try {
        const { agents } = await this.load();
        broken = false;
        this.say('info', `Reloaded ${agents.join(', ') || 'with no config'}, since ${relative('.', changed)} changed.`);
      } catch (error) {
        broken = true;
        const meanwhile = this.current ? 'the worker keeps the code from before' : 'there is no worker and no console';
        if (!this.stopping) this.say('error', `${messageOf(error)}\nUntil that is mended, ${meanwhile}.`);
      }
    }
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await Promise.all([...this.alive].map((generation) => generation.stop().then(() => generation.ended)));
  }

  private say(level: 'info' | 'error', message: string): void {
    if (this.flags.json) note(toJson(logLine(level, message)));
    else if (level === 'error') note(`error: ${message}`, 'red');
    else note(message, 'green');
  }
}
