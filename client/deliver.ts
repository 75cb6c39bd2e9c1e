import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { jsonBytes } from '../contracts/rules/json';
import { formatBytes, HISTORY, MAX } from '../contracts/rules/sizes';
import { fingerprint } from '../contracts/rules/text';
import { RUN_WORKFLOW, SIGNALS } from '../contracts/wire/names';
import { isRevivedByReplan } from '../contracts/wire/run';
import type { Delivery, RunMemo } from '../contracts/wire/state';
import { ifNotFound } from '../util/if-not-found';
import { ClientError, grpcCode, type Link } from './link';
import type { Description } from './read-run';
import { awaitResult } from './result';
import { GRPC } from './retries';
import { describeRun, isBeingCancelled, toRunInfo } from './run-info';
import { executionOptions } from './start';

/** Temporal Cloud starts about one execution a second for an id, and refuses the rest. */
const THROTTLED_MS = 60_000;

/** Signals the run if it is open, and starts its next execution if not. */
export function deliver(link: Link, id: string, delivery: Delivery): Promise<void> {
  // One at a time, so that each is judged by what the ones before it have added.
  return link.inTurn(id, async () => {
    for (const until = Date.now() + THROTTLED_MS; ; await sleep(500 + 500 * Math.random())) {
      try {
        return await deliverNow(link, id, delivery).finally(() => link.feeds.get(id)?.hurry());
      } catch (error) {
        if (grpcCode(error) !== GRPC.resourceExhausted || Date.now() > until) throw error;
      }
    }
  });
}

async function deliverNow(link: Link, id: string, delivery: Delivery): Promise<void> {
  const description = await describeRun(link, id);
  const { agent, status, task, taskQueue, root, forkOf, labels, endedAt, execution: seen } = toRunInfo(description);
  const { spent, sent } = (description.memo ?? {}) as Partial<RunMemo>;
  if (delivery.id !== undefined && sent?.includes(fingerprint(delivery.id))) return;
  const afterCancel = isBeingCancelled(description) ? seen : undefined;
  const signalArgs: [Delivery] = [{ ...delivery, afterCancel }];
  assertDeliverable(description, delivery);

  // An order alone leaves an ended run as it ended, so its sender must know whether the run is open.
  const isOrder = delivery.text === undefined && !delivery.limits;
  // So does a message that turns out to be a repeat.
  const mayChangeNothing = isOrder || delivery.id !== undefined;
  if (root || (mayChangeNothing && !endedAt))
    return link.temporal.workflow
      .getHandle(id)
      .signal(SIGNALS.send, ...signalArgs)
      .catch((error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
        return deliverNow(link, id, delivery);
      });
  const staysEnded = mayChangeNothing && !(isOrder && delivery.replan && isRevivedByReplan(status));
  const ended = staysEnded ? await awaitResult(link, id, undefined, seen) : undefined;
  const options = executionOptions(
    link,
    id,
    { agent, source: { id, seen }, ended },
    { task, forkOf, labels, spent, sent },
    description.priority,
  );
  await link.temporal.workflow.signalWithStart(RUN_WORKFLOW, {
    ...options,
    taskQueue,
    signal: SIGNALS.send,
    signalArgs,
  });
}

function assertDeliverable(description: Description, delivery: Delivery): void {
  const { id, status, root, endedAt } = toRunInfo(description);
  const { text, limits, replan } = delivery;
  // On its own it would not know the keys that its root holds.
  if (root && endedAt)
    throw new ClientError('SUB_AGENT_ENDED', `Run ${id} is a sub-agent that has ended. Send the message to ${root}.`);
  // Only a message may revive a run that something other than a limit has stopped.
  const stopped = endedAt ? status !== 'limit_reached' && status !== 'completed' : isBeingCancelled(description);
  if (stopped && limits && text === undefined)
    throw new ClientError(
      'RAISE_REFUSED',
      `Run ${id} ${endedAt ? `ended as ${status}` : 'is being cancelled'}, so no limit was set. To continue it, use send with a message and the limits.`,
    );

  const { historySize = 0, historyLength, memo } = description;
  const cannotRead = !endedAt || (status === 'limit_reached' && !limits && !replan);
  const hasBacklog = text !== undefined && cannotRead && (memo as Partial<RunMemo> | undefined)?.inboxFull;
  const hasNoRoom = historySize + jsonBytes(delivery) > HISTORY.full.bytes || historyLength > HISTORY.full.events;
  if (!hasBacklog && (endedAt || !hasNoRoom)) return;
  const cause = hasBacklog
    ? `holds ${MAX.unansweredMessages} messages, or ${formatBytes(MAX.unansweredBytes)} of them, that the model has not answered`
    : 'has no room in its history until its next turn';
  throw new ClientError(
    'INBOX_FULL',
    `Run ${id} ${cause}, so nothing was sent. See what it waits on, and send again once it has moved.`,
  );
}

export async function cancelRun(link: Link, id: string): Promise<void> {
  const description = await describeRun(link, id);
  // The server ignores a second request, which has to overrule any message that was sent after the first.
  if (isBeingCancelled(description))
    await link.temporal.workflow
      .getHandle(id, description.runId)
      .signal<[Delivery]>(SIGNALS.send, { cancel: true })
      // That execution has closed meanwhile. The request below reaches the next, if there is one.
      .catch(ifNotFound);
  await link.about(id, () => link.temporal.workflow.getHandle(id).cancel());
}
