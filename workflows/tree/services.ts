import { CancellationScope } from '@temporalio/workflow';
import type { Run } from '../run/run';
import { requestApproval } from './approvals';
import { awaitCall, interrupt } from './call-waits';
import { undoCalls } from './compensate';
import { isWithin, type Services } from './root';

/** What a run does for itself and its sub-agents when it is the root. */
export function rootServices(run: Run): Services {
  const { ledger, root } = run;
  return {
    claim: (claim, from) => ledger.claim(from, claim),
    approve: (request, from) => requestApproval(run, request, from),
    wait: (wait, from) => awaitCall(run, wait, from),
    interrupt(_, from) {
      for (const { id, kind } of run.waits.list(from)) if (kind === 'sleep' || kind === 'question') interrupt(run, id);
    },
    undo: (_, from) => CancellationScope.nonCancellable(() => undoCalls(run, from)),
    release: (claim) => ledger.release(claim),
    record: (record) => ledger.report(record),
    forget({ run: ended }) {
      root.stopServing(({ from }) => isWithin(from, ended));
      ledger.releaseAll((holder) => isWithin(holder, ended));
    },
  };
}
