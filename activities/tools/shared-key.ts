// What activities do with the workflow of a key that runs share.

import { getClient } from '@temporalio/activity';
import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { jsonBytes } from '../../contracts/rules/json';
import { isHeld } from '../../contracts/rules/shared-key';
import { clip } from '../../contracts/rules/text';
import type { Scope, ToolInput } from '../../contracts/wire/activities';
import { KEY } from '../../contracts/wire/names';
import type { KeyClaim, KeyMemo, KeyNews, KeyState } from '../../contracts/wire/shared-key';
import type { EffectRecord } from '../../contracts/wire/state';
import { toContent } from '../../tools/result/content';
import { screenResult } from '../../tools/result/screen';
import { ifNotFound } from '../../util/if-not-found';
import { type Activity, ActivityError, currentRun, type Deployment } from '../runtime/deployment';
import { boundsFor } from './attempt';
import { wholeResult } from './recover';

const REQUEST_MS = 20_000;
/** Ends the workflow of a key whose holder vanished, and for which nobody asked again. */
const ABANDONED_MS = 365 * 86_400_000;
const SHOWN_ARGUMENT_BYTES = 2000;

export const claim: Activity<'agent:claim'> = async (deployment, { key: { id, lifetime }, record, ...borrower }) => {
  const { id: run, execution } = currentRun();
  if (record && (await take(id, { lifetime, record, holder: { run, execution } }))) return {};
  let key = await read(id);
  if (key && isHeld(key)) {
    const of = key.record.idempotencyKey;
    // An earlier attempt of this activity took it.
    if (of === record?.idempotencyKey) return {};
    if (await isOpen(key.holder.run, key.holder.execution)) {
      if (!record) return {};
      throw waiting(`Run ${key.holder.run} is making the same call.`);
    }
    // The holder may have spoken since the key was read, so the key itself must decide what this means.
    const abandoned: KeyNews = { of, type: 'abandoned' };
    await request((client) => client.workflow.getHandle(id).signal(KEY.signal, abandoned)).catch(ifNotFound);
    key = await read(id);
  }
  if (key?.phase === 'applied') return { earlier: await lent(deployment, key.record, borrower) };
  if (key?.phase === 'unknown') return { earlier: key.record, context: key.context ?? {} };
  if (record) throw waiting('The key is changing hands.');
  return {};
};

/** Records that the call is about to run. From then on, its key is not free merely because its run has ended. */
export async function startKey(id: string, { idempotencyKey: of, input, pin, context }: ToolInput): Promise<void> {
  const args: [KeyNews] = [{ of, type: 'started', input, pin, context }];
  try {
    await request((client) => client.workflow.getHandle(id).executeUpdate(KEY.update, { args }));
  } catch (error) {
    if (Object(Object(error).cause).type === KEY.startedBefore) return;
    const message = 'The attempt was not started, since the workflow of its key did not confirm it.';
    throw new ActivityError('Declined', { message, retryable: true });
  }
}

/** False when another execution has the key. */
async function take(workflowId: string, claim: KeyClaim): Promise<boolean> {
  try {
    await request((client) =>
      client.workflow.start(KEY.workflow, {
        workflowId,
        taskQueue: KEY.taskQueue,
        args: [claim],
        memo: { of: claim.record.idempotencyKey } satisfies KeyMemo,
        workflowExecutionTimeout: claim.lifetime + ABANDONED_MS,
      }),
    );
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

/** `undefined` for a key that is free. */
async function read(id: string): Promise<KeyState | undefined> {
  // An execution that an operator has terminated would still answer with what it held.
  if (!(await isOpen(id))) return undefined;
  return request((client) => client.workflow.getHandle(id).query<KeyState>(KEY.query)).catch(ifNotFound);
}

async function isOpen(id: string, execution?: string): Promise<boolean> {
  const found = await request((client) => client.workflow.getHandle(id, execution).describe()).catch(ifNotFound);
  return found?.status.name === 'RUNNING';
}

/** An applied call as another run may hold it in its history. */
async function lent(
  deployment: Deployment,
  record: EffectRecord,
  borrower: Scope & Pick<ToolInput, 'inlineBytes' | 'guards'>,
): Promise<EffectRecord> {
  let { input = {}, outcome } = record.detail ?? {};
  const { name } = record.tool;
  const bounds = boundsFor(deployment, borrower, { tool: name, args: input });
  if (jsonBytes(input) > SHOWN_ARGUMENT_BYTES) input = { clipped: clip(JSON.stringify(input), 500) };
  // The borrower's guardrails may be stricter than those of the run that made the call.
  if (
    outcome &&
    !outcome.error &&
    (bounds.screen || (!outcome.stored && jsonBytes(outcome.result) > bounds.inlineBytes))
  )
    outcome = await screenResult(name, 'applied', toContent(await wholeResult(outcome, deployment.blobs)), bounds);
  return { ...record, detail: { input, outcome } };
}

function waiting(message: string): ActivityError {
  return Object.assign(new ActivityError('Declined', { message, retryable: true }), { isExpected: true });
}

function request<Result>(send: (client: Client) => Promise<Result>): Promise<Result> {
  const client = getClient();
  return client.withDeadline(Date.now() + REQUEST_MS, () => send(client));
}
