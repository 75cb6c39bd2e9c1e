import { isCancellation } from '@temporalio/workflow';
import { cancelled } from '../../contracts/rules/wording';
import { idFor } from '../run/ids';
import type { Run } from '../run/run';
import { runTool } from './executors/activity';
import { runProgram } from './executors/program';
import { delegate } from './executors/sub-agent';
import { tripBreaker } from './gates/breaker';
import { admission } from './layers/admission';
import { approval } from './layers/approval';
import type { Layer, Next } from './layers/layer';
import { runOnce } from './layers/run-once';
import { claimSharedKey, lookUpSharedKey } from './layers/shared-key';
import { slot } from './layers/slot';
import { writeAhead } from './layers/write-ahead';
import { announceEnd } from './outcome';
import { type ReadyCall, refusal } from './tool-call';

/**
 * What wraps each call, outermost first. Keys are read before approval, so that nobody approves what is already done.
 * A shared key is claimed after it, or one approver would block every run.
 */
const LAYERS: Layer[] = [admission, runOnce, lookUpSharedKey, approval, claimSharedKey, slot, tripBreaker, writeAhead];

/** Calls run in parallel, except that one which runs alone waits for those before it and holds back those after it. */
export async function executeAll(run: Run, calls: ReadyCall[]): Promise<void> {
  const batches: ReadyCall[][] = [];
  for (const call of calls) {
    const batch = batches.at(-1);
    if (batch && !call.tool.policy.alone && !batch[0]?.tool.policy.alone) batch.push(call);
    else batches.push([call]);
  }
  for (const batch of batches) await Promise.all(batch.map((call) => execute(run, call)));
}

async function execute(run: Run, call: ReadyCall): Promise<void> {
  const executor = call.tool.delegate ? delegate : call.tool.program ? runProgram : runTool;
  // Not async: more awaits would reorder parallel calls, and break replay.
  const start = LAYERS.reduceRight<Next>(
    (next, layer) => () => layer(run, call, next),
    () => executor(run, call),
  );
  call.idempotencyKey = idFor(run.revision, run.turns.count, call.place, call.fingerprint);
  try {
    while (!call.end) {
      const end = await start();
      if (end) call.finish(end);
    }
  } catch (error) {
    if (!isCancellation(error)) throw error;
    call.finish(refusal(cancelled(call.tool.name, call.earlier.effect)));
  }
  announceEnd(run, call);
}
