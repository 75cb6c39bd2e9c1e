import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../contracts/rules/text';
import type { OpenTools, Tool } from '../tools/tool';

/** However many runs start, a source is asked for its tools at most this often. */
const FRESH_MS = 500;
/** A run does not wait longer for a source's list, and goes on with the one that the worker has. */
const PATIENCE_MS = 3000;

/** A connected tool source, and its latest tools. */
export class OpenSource {
  tools: Tool[];
  private asking: Promise<void> | undefined;
  private askedAt = Number.NEGATIVE_INFINITY;
  private lastProblem = '';

  constructor(
    readonly open: OpenTools,
    private readonly warn: (message: string) => void,
  ) {
    this.tools = open.tools;
  }

  /** Brings `tools` up to date. A source that fails keeps those that it had. */
  async refresh(): Promise<void> {
    if (!this.open.refresh) return;
    if (performance.now() - this.askedAt > FRESH_MS) this.asking ??= this.ask();
    const left = this.askedAt + PATIENCE_MS - performance.now();
    if (this.asking) await Promise.race([this.asking, sleep(Math.max(0, left), undefined, { ref: false })]);
  }

  private async ask(): Promise<void> {
    this.askedAt = performance.now();
    let problem = '';
    try {
      this.tools = (await this.open.refresh?.()) ?? this.tools;
    } catch (error) {
      problem = `${messageOf(error)} Its earlier tools stay.`;
    }
    if (problem && problem !== this.lastProblem) this.warn(problem);
    this.lastProblem = problem;
    this.asking = undefined;
  }
}
