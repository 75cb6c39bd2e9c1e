import { workflowInfo } from '@temporalio/workflow';

/** Whether this execution's history has reached a size in `HISTORY`. */
export function historyExceeds({ bytes, events }: { bytes: number; events: number }): boolean {
  const { historySize, historyLength } = workflowInfo();
  return historySize >= bytes || historyLength >= events;
}
