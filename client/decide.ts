import { userInfo } from 'node:os';
import { WorkflowUpdateFailedError } from '@temporalio/client';
import type { ApproveRequest, DecisionReceipt, DenyRequest } from '../contracts/run';
import { messageOf } from '../contracts/text';
import { ClientError, hasCode, type Link } from './link';
import { isOutage } from './result';
import { describeRun, toRunInfo } from './run-info';

/** Sends a decision, and resolves once the run has taken it. */
export async function decide(
  link: Link,
  run: string,
  update: string,
  request: ApproveRequest | DenyRequest,
): Promise<void> {
  const { root, endedAt } = toRunInfo(await describeRun(link, run));
  const ended = { accepted: false, reason: `That approval is not pending: run ${run} has ended.` } as const;
  if (endedAt) throw new ClientError('DECISION_REFUSED', ended.reason);
  // A sub-agent's calls wait with its root.
  const id = root ?? run;
  // The server keeps an update that no worker took, and delivers it later. A query leaves nothing behind.
  await link.query({ id }, 'status');

  const args: [ApproveRequest | DenyRequest] = [{ ...request, by: request.by ?? currentUser() }];
  const send = (): Promise<DecisionReceipt> => link.temporal.workflow.getHandle(id).executeUpdate(update, { args });
  const receipt = await link.ofWorker(id, send).catch((error: unknown): DecisionReceipt => {
    if (error instanceof WorkflowUpdateFailedError) return { accepted: false, reason: messageOf(error.cause) };
    if (hasCode(error, 'RUN_NOT_FOUND')) return ended;
    if (!hasCode(error, 'NO_WORKER') && !isOutage(error)) throw error;
    throw new ClientError(
      'DECISION_UNCONFIRMED',
      `Run ${id} did not confirm the decision, which may still apply. Once a worker answers, look whether the call still waits.`,
    );
  });
  if (receipt.accepted) return;
  const faults = receipt.fieldErrors?.map(({ field, issue }) => ` ${field}: ${issue}.`).join('') ?? '';
  throw new ClientError('DECISION_REFUSED', receipt.reason + faults);
}

function currentUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return undefined;
  }
}
