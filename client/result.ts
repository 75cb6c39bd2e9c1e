import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, TerminatedFailure, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { messageOf } from '../contracts/rules/text';
import { RUN_FAILED } from '../contracts/wire/names';
import { noUsage, type RunResult } from '../contracts/wire/run';
import type { RunOutput } from '../contracts/wire/state';
import { grpcCode, type Link } from './link';
import { GRPC } from './retries';
import { describeRun } from './run-info';

/** Whether the server is away for now, as in a restart, or is over one of its rate limits. */
export function isOutage(error: unknown): boolean {
  const code = grpcCode(error);
  return code === GRPC.unavailable || code === GRPC.deadlineExceeded || code === GRPC.resourceExhausted;
}

/** Waits for a run's ending, for as long as it takes, and through restarts of the server. */
export async function awaitResult(
  link: Link,
  id: string,
  signal?: AbortSignal,
  execution?: string,
): Promise<RunResult> {
  const { temporal } = link;
  // The SDK adds a listener for each long poll and removes none, so it gets a signal that ends with this wait.
  const own = signal && AbortSignal.any([signal]);
  if (own) setMaxListeners(0, own);
  for (;;) {
    try {
      const wait = (): Promise<RunOutput> => temporal.workflow.getHandle(id, execution).result();
      const { outcome: _, ...result } = await (own ? temporal.withAbortSignal(own, wait) : wait());
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof WorkflowFailedError) return resultOfFailure(link, id, error.cause);
      // Either the run is gone, which this reports, or only an execution that it has left behind.
      if (error instanceof WorkflowNotFoundError) await describeRun(link, id);
      else if (!isOutage(error)) throw error;
      await sleep(500, undefined, { signal });
    }
  }
}

async function resultOfFailure(link: Link, id: string, cause: Error | undefined): Promise<RunResult> {
  if (cause instanceof ApplicationFailure && cause.type === RUN_FAILED) return cause.details?.[0] as RunResult;
  // Temporal ended it from outside, so it left no result. A worker may still tell how far it got.
  const asked = link.temporal.withAbortSignal(AbortSignal.timeout(5000), () => link.query({ id }, 'status'));
  const { turns, usage } = await asked.catch(() => ({ turns: 0, usage: { ...noUsage(), dollars: null } }));
  const status = cause instanceof TerminatedFailure ? 'cancelled' : 'failed';
  return { id, status, text: '', reason: `Temporal ended the run: ${messageOf(cause)}`, turns, usage };
}
