import { type Command, type PythonResult, Sandbox } from './sandbox';

/** Gives each program a sandbox of its own, and keeps the next one loading because that takes seconds. */
export class SandboxPool {
  readonly #command: Command;
  readonly #running = new Map<Sandbox, AbortController>();
  #spare: Sandbox | undefined;

  constructor(command: Command) {
    this.#command = command;
    this.#spare = new Sandbox(command);
  }

  async run(code: string, seconds: number, signal: AbortSignal): Promise<PythonResult> {
    if (!this.#spare) throw new Error('The Python sandbox is closed.');
    const sandbox = this.#spare.alive ? this.#spare : new Sandbox(this.#command);
    this.#spare = new Sandbox(this.#command);
    const closing = new AbortController();
    this.#running.set(sandbox, closing);
    try {
      return await sandbox.run(code, seconds, AbortSignal.any([signal, closing.signal]));
    } finally {
      this.#running.delete(sandbox);
    }
  }

  /** A program that is cut short here rejects, so that another worker runs it again. */
  async close(): Promise<void> {
    const sandboxes = [this.#spare, ...this.#running.keys()];
    this.#spare = undefined;
    for (const closing of this.#running.values()) closing.abort(new Error('The Python sandbox was closed.'));
    await Promise.all(sandboxes.map((sandbox) => sandbox?.kill()));
  }
}
