import { patched } from '@temporalio/workflow';
import type { Plan } from '../../contracts/wire/plan';

/** A revision is frozen when it is released. Until then, every change goes into the latest. */
export const LATEST = 2;

/**
 * The revision of the workflow's behaviour that this execution follows. Guard every new command, activity input and
 * wording with it. Ask once for each execution: a missing marker can turn true later, and a rollover then upgrades.
 */
export function revisionFor(plan: Plan): number {
  assertCanFollow(plan);
  for (let n = LATEST; n > 1; n--) if (patched(`revision-${n}`)) return n;
  return 1;
}

/** A plain error holds the run for a newer worker. */
export function assertCanFollow(plan: Plan): void {
  if ((plan.needs ?? 1) > LATEST) throw new Error('A later release of Perdure planned this run.');
}
