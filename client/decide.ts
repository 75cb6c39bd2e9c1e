import { userInfo } from 'node:os';
import { WorkflowNotFoundError, WorkflowUpdateFailedError } from '@temporalio/client';
import { faultInAnswer, faultInDecision, faultInDelivery, faultInSize } from '../contracts/rules/decision';
import { HISTORY } from '../contracts/rules/sizes';
import { messageOf } from '../contracts/rules/text';
import { SIGNALS, UPDATES } from '../contracts/wire/names';
import type { ApproveRequest, DecisionReceipt, DenyRequest } from '../contracts/wire/run';
import type { Delivery } from '../contracts/wire/state';
import type { AnswerRequest, DeliveredEvent, DeliveryStatus } from '../contracts/wire/wait';
import { ClientError, type ClientErrorCode, hasCode, type Link } from './link';
import { isOutage } from './result';
import { describeRun, toRunInfo } from './run-info';

/** How long a delivery waits for a worker to check it, before it is left with the server. */
const CHECK_PATIENCE_MS = 10_000;

interface Update {
  name: string;
  request: object;
  /** What the errors call it, and their code. */
  noun: string;
  code: ClientErrorCode;
}

/** Sends a decision, and resolves once the run has taken it. */
export async function decide(
  link: Link,
  run: string,
  name: string,
  given: ApproveRequest | DenyRequest,
): Promise<void> {
  const fault = faultInDecision(given) ?? faultInSize('A decision', given);
  if (fault) throw new ClientError('DECISION_REFUSED', fault);
  const request = { ...given, by: given.by ?? currentUser() };
  await endWait(link, run, { name, request, noun: 'approval', code: 'DECISION_REFUSED' });
}

export async function answer(link: Link, run: string, { by = currentUser(), ...given }: AnswerRequest): Promise<void> {
  const fault = faultInAnswer({ ...given, by });
  if (fault) throw new ClientError('ANSWER_REFUSED', fault);
  const request = { ...given, text: given.text.toWellFormed(), by };
  await endWait(link, run, { name: UPDATES.answer, request, noun: 'question', code: 'ANSWER_REFUSED' });
}

export function expire(link: Link, run: string, id: string): Promise<void> {
  return endWait(link, run, { name: UPDATES.expire, request: { id }, noun: 'wait', code: 'DECISION_REFUSED' });
}

export async function deliverEvent(link: Link, run: string, event: DeliveredEvent): Promise<DeliveryStatus> {
  const fault = faultInDelivery(event);
  if (fault) throw new ClientError('DELIVERY_REFUSED', fault);
  const update = { name: UPDATES.deliver, request: event, noun: 'wait', code: 'DELIVERY_REFUSED' } as const;
  const id = await openRoot(link, run, update);
  const handle = link.temporal.workflow.getHandle(id);
  try {
    await link.ofWorker(id, () => handle.query('status'), CHECK_PATIENCE_MS);
  } catch (error) {
    if (!hasCode(error, 'NO_WORKER')) throw error;
    if (((await handle.describe()).historySize ?? 0) > HISTORY.crowded.bytes) throw error;
    // A webhook's sender may never try again.
    await handle.signal<[Delivery]>(SIGNALS.send, { event }).catch((thrown: unknown) => {
      throw thrown instanceof WorkflowNotFoundError ? ended(run, update) : thrown;
    });
    return 'held';
  }
  return (await send(link, id, update)) ?? 'delivered';
}

async function endWait(link: Link, run: string, update: Update): Promise<void> {
  const id = await openRoot(link, run, update);
  // The server keeps an update that no worker took, and delivers it later. A query leaves nothing behind.
  await link.query({ id }, 'status');
  await send(link, id, update);
}

function ended(run: string, { noun, code }: Update): ClientError {
  return new ClientError(code, `That ${noun} is not pending: run ${run} has ended.`);
}

/** A sub-agent's calls wait with its root. */
async function openRoot(link: Link, run: string, update: Update): Promise<string> {
  const { root, endedAt } = toRunInfo(await describeRun(link, run));
  if (endedAt) throw ended(run, update);
  return root ?? run;
}

async function send(link: Link, id: string, update: Update): Promise<DeliveryStatus | undefined> {
  const args: [object] = [update.request];
  const execute = (): Promise<DecisionReceipt> =>
    link.temporal.workflow.getHandle(id).executeUpdate(update.name, { args });
  const receipt = await link.ofWorker(id, execute).catch((error: unknown): DecisionReceipt => {
    if (error instanceof WorkflowUpdateFailedError)
      return Object(error.cause).type === 'Repeated'
        ? { accepted: true, status: 'repeated' }
        : { accepted: false, reason: messageOf(error.cause) };
    if (hasCode(error, 'RUN_NOT_FOUND')) throw ended(id, update);
    if (!hasCode(error, 'NO_WORKER') && !isOutage(error)) throw error;
    throw new ClientError(
      'DECISION_UNCONFIRMED',
      `Run ${id} did not confirm the decision, which may still apply. Once a worker answers, look whether the call still waits.`,
    );
  });
  link.feeds.get(id)?.hurry();
  if (receipt.accepted) return receipt.status;
  const faults = receipt.fieldErrors?.map(({ field, issue }) => ` ${field}: ${issue}.`).join('') ?? '';
  throw new ClientError(update.code, receipt.reason + faults);
}

export function currentUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return undefined;
  }
}
