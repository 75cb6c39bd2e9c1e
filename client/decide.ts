import { userInfo } from 'node:os';
import { WorkflowUpdateFailedError } from '@temporalio/client';
import type { ApproveRequest, DecisionReceipt, DenyRequest } from '../contracts/run';
import { messageOf } from '../contracts/text';
import { ClientError, type Link } from './link';
import { describeRun } from './run-info';

/** Sends a decision, and resolves once the run has taken it. */
export async function decide(
  link: Link,
  id: string,
  update: string,
  request: ApproveRequest | DenyRequest,
): Promise<void> {
  const args: [ApproveRequest | DenyRequest] = [{ ...request, by: request.by ?? currentUser() }];
  const send = (): Promise<DecisionReceipt> => link.temporal.workflow.getHandle(id).executeUpdate(update, { args });
  const receipt = await link.ofWorker(id, send).catch(async (error: unknown): Promise<DecisionReceipt> => {
    if (error instanceof WorkflowUpdateFailedError) return { accepted: false, reason: messageOf(error.cause) };
    if (!(error instanceof ClientError && error.code === 'RUN_NOT_FOUND')) throw error;
    await describeRun(link, id);
    return { accepted: false, reason: `That approval is not pending: run ${id} has ended.` };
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
