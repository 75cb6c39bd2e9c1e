import { workflowInfo } from '@temporalio/workflow';
import type { JsonObject } from '../../contracts/rules/json';
import type { Labels } from '../../contracts/rules/labels';
import type { Parent, RunMemo, RunState } from '../../contracts/wire/state';
import type { StatePart } from './part';

/** Whom the run works for. Only a new plan's defaults can add to it. */
export class Origin implements StatePart {
  readonly key = 'state';
  context: JsonObject | undefined;
  labels: Labels | undefined;
  /** Set for a sub-agent. */
  parent: Parent | undefined;

  /** Takes the context as a new plan has checked it. */
  recheck(context: JsonObject | undefined): void {
    this.context = context;
  }

  load({ context, parent, labels }: RunState): void {
    // A client of the first release leaves them out of a follow-up's memo.
    this.labels = (workflowInfo().memo as Partial<RunMemo> | undefined)?.labels ?? labels;
    this.context = context;
    // A follow-up to a sub-agent that has ended is a run of its own.
    this.parent = workflowInfo().parent && parent;
  }

  save(): Partial<RunState>[] {
    return [{ context: this.context, parent: this.parent, labels: this.labels }];
  }

  fork(): Partial<RunState>[] {
    return [{ context: this.context, labels: this.labels }];
  }
}
