import { activityInfo, CompleteAsyncError } from '@temporalio/activity';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { type Duration, toMs } from '../contracts/rules/duration';
import type { Tool } from '../index';

/** Something that goes wrong in one attempt of each call to a tool. */
export type Fault = {
  tool: string;
  /** Default 1. */
  attempt?: number;
} & (
  | {
      /** The attempt throws before the tool runs. */
      kind: 'fail';
      /** What it throws, such as a `ToolError`. Default: a plain error. */
      error?: Error;
    }
  | {
      /** `timeout`: the attempt hangs before the tool runs. `crash`: the tool runs, and then its worker is lost. */
      kind: 'timeout' | 'crash';
      /** Replaces the tool's `timeout`, or for a crash its `heartbeatTimeout`, so that the test waits less. */
      noticedAfter?: Duration;
    }
);

const forever = (): Promise<never> => new Promise(() => undefined);

/** The faults of one run. */
export class Faults {
  readonly #faults: readonly Fault[];
  readonly #struck = new Set<Fault>();

  constructor(faults: readonly Fault[]) {
    for (const { tool, kind, attempt = 1 } of faults) {
      if (!['fail', 'timeout', 'crash'].includes(kind))
        throw new Error(`The fault for ${tool} needs a kind: 'fail', 'timeout' or 'crash'.`);
      if (!Number.isInteger(attempt) || attempt < 1)
        throw new Error(`The fault for ${tool} needs an attempt that is a whole number, counted from 1.`);
    }
    this.#faults = faults;
  }

  /** The tool with its faults. `crash` must silence the worker and start another. */
  inject(tool: Tool, crash: () => void): Tool {
    const own = this.#faults.filter((fault) => fault.tool === tool.name);
    if (!own.length) return tool;
    const policy = { ...tool.policy };
    for (const fault of own)
      if (fault.kind !== 'fail' && fault.noticedAfter !== undefined)
        policy[fault.kind === 'crash' ? 'heartbeatTimeout' : 'timeout'] = toMs(fault.noticedAfter, 'noticedAfter');
    const run: Tool['run'] = async (args, context) => {
      const fault = own.find(({ attempt = 1 }) => attempt === context.attempt);
      if (!fault) return tool.run(args, context);
      // A tool that throws has had no effect to crash after, so that fault stays unused.
      if (fault.kind === 'crash') await tool.run(args, context);
      this.#struck.add(fault);
      if (fault.kind === 'fail') throw fault.error ?? new Error('An injected failure.');
      if (fault.kind === 'crash') crash();
      return forever();
    };
    return { ...tool, policy, run };
  }

  /** A test that passes without its fault has shown nothing. */
  assertDone(): void {
    const unused = this.#faults.find((fault) => !this.#struck.has(fault));
    if (!unused) return;
    throw new Error(
      `The fault '${unused.kind}' never struck attempt ${unused.attempt ?? 1} of ${unused.tool}. ` +
        "Check the tool's name, and that a call gets as far as that attempt.",
    );
  }
}

/**
 * Has a worker report nothing more of its activities once `isDead`. A stopping worker would say that they failed; a
 * dead one leaves Temporal to notice that their heartbeats have ended.
 */
export function silenceWhen(isDead: () => boolean): ActivityInterceptorsFactory {
  return () => ({
    inbound: {
      execute: (input, next) =>
        next(input).finally(() => {
          if (isDead() && !activityInfo().isLocal) throw new CompleteAsyncError();
        }),
    },
  });
}
