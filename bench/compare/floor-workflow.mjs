import { proxyActivities } from '@temporalio/workflow';

const { first, second } = proxyActivities({ startToCloseTimeout: '1 minute' });

/** The least that a turn can cost on Temporal: two activities that take nothing, do nothing and return nothing. */
export async function floor(turns) {
  for (let turn = 0; turn < turns; turn++) {
    await first();
    await second();
  }
}
