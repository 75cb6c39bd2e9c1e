import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import { takePage } from '../../contracts/rules/page';
import type { RunInput } from '../../contracts/wire/state';
import type { Run } from './run';
import { snapshot } from './snapshot';

/** Leaves room for the largest turn under Temporal's 50 MiB, however much state the execution started with. */
const HISTORY_CEILING = 36 * 1024 * 1024;

/** Says when this execution has added enough. What it took to load its state does not count. */
export function historyGauge(run: Run): () => boolean {
  const { historyLength, historySize } = workflowInfo();
  const turns = run.turns.count;
  const { events, bytes } = run.plan.rollover;
  return () => {
    const now = workflowInfo();
    const full = now.historyLength - historyLength >= events || now.historySize - historySize >= bytes;
    return (
      run.turns.count > turns &&
      (full || (!run.origin.parent && run.root.isCrowded) || now.historySize >= HISTORY_CEILING)
    );
  };
}

/** Goes on in a new execution, which gets the state as its input or, when that is large, copies it from this one. */
export function rollOver(run: Run): Promise<never> {
  run.budget.stopClock();
  const { items, total } = takePage(snapshot(run), 0);
  const { agent } = run.plan;
  const input: RunInput =
    items.length === total
      ? { agent, carried: items }
      : { agent, source: { id: run.id, execution: workflowInfo().runId } };
  return continueAsNew(input);
}
