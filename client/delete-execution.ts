import { setTimeout as sleep } from 'node:timers/promises';
import { grpcCode, type Link } from './link';
import { GRPC } from './retries';

const REMIND_MS = 3000;
const REMINDERS = 40;

/**
 * Resolves once Temporal has durably taken the request. It can act only when its own work on the execution's closing
 * is done, and backs off for minutes if asked before that, so it is asked again for as long as this client lives.
 */
export async function deleteExecution({ temporal }: Link, workflowId: string, runId: string): Promise<void> {
  const request = { namespace: temporal.options.namespace, workflowExecution: { workflowId, runId } };
  const ask = (): Promise<unknown> => temporal.workflowService.deleteWorkflowExecution(request);
  const remind = async (): Promise<void> => {
    for (let times = 0; times < REMINDERS; times++) await sleep(REMIND_MS, undefined, { ref: false }).then(ask);
  };
  try {
    await ask();
    // It ends with the first error, which is "not found" once the execution is gone.
    remind().catch(() => undefined);
  } catch (error) {
    if (grpcCode(error) !== GRPC.notFound) throw error;
  }
}
