// The two layers for a key that runs share. Its state is in a workflow of its own.

import { cancelled, unavailable } from '../../../contracts/rules/wording';
import type { Activities } from '../../../contracts/wire/activities';
import type { SharedKey } from '../../../contracts/wire/shared-key';
import type { EffectRecord } from '../../../contracts/wire/state';
import { tellKey } from '../../keys/tell';
import type { Run } from '../../run/run';
import { performOnSomeWorker, readFailure } from '../../temporal/activity';
import { resultScope } from '../result-scope';
import { type ReadyCall, refusal } from '../tool-call';
import type { Layer, Next } from './layer';
import { answerFrom, reconcileLate } from './run-once';
import { recordAfter, recordOf } from './write-ahead';

type KeyAnswer = ReturnType<Activities['agent:claim']>;

/** Answers a call that needs approval, if another run has already made it. */
export const lookUpSharedKey: Layer = (run, call, next) => {
  const { shared, approval } = call.verdict;
  return shared && approval && !call.approved.length ? unlessAnswered(run, call, shared, undefined, next) : next();
};

/** Holds the key while the call is at work, unless another run's call answers it. */
export const claimSharedKey: Layer = (run, call, next) => {
  const { shared } = call.verdict;
  return shared ? holdKey(run, call, shared, next) : next();
};

async function holdKey(run: Run, call: ReadyCall, key: SharedKey, next: Next): ReturnType<Next> {
  const record = recordOf(run, call);
  // Other runs get this copy. They never undo the call, and never know better than its key.
  const lent = { ...record, open: false, detail: undefined, shared: { id: key.id, until: Number.MAX_SAFE_INTEGER } };
  return unlessAnswered(run, call, key, lent, async () => {
    const end = await next();
    await tellKey(run, recordAfter(record, end));
    return end;
  });
}

async function unlessAnswered(
  run: Run,
  call: ReadyCall,
  key: SharedKey,
  claim: EffectRecord | undefined,
  next: Next,
): ReturnType<Next> {
  for (;;) {
    const found = await askKey(run, call, key, claim);
    if (!found) {
      const { name } = call.tool;
      return refusal(
        run.cancelled ? cancelled(name, 'none') : unavailable(name, `The key of ${name} could not be read.`),
      );
    }
    const { earlier, context } = found;
    if (!earlier) return next();
    if (earlier.state === 'applied') return answerFrom(earlier, call);
    const known = await reconcileLate(run, call, earlier, { context });
    // So that a person can settle it from this run too.
    if (known.state === 'unknown') await run.root.tell('record', known);
    if (known.state !== 'freed') return answerFrom(known, call);
  }
}

/** `undefined` when the run is cancelled, or no worker knows of shared keys. */
async function askKey(
  run: Run,
  call: ReadyCall,
  key: SharedKey,
  record: EffectRecord | undefined,
): Promise<KeyAnswer | undefined> {
  const input = { ...resultScope(run, call), key, record };
  const options = {
    summary: `Turn ${run.turns.count}: ${record ? 'claim' : 'look up'} the key of ${call.tool.name}`,
    retry: { initialInterval: 100, backoffCoefficient: 1.5, maximumInterval: 10_000 },
  };
  const found = await performOnSomeWorker('agent:claim', input, options, run.plan.unavailableAfter).catch(readFailure);
  if (!('retryable' in found)) return found;
  // The claim may have been made just before a cancel.
  if (record) await tellKey(run, { ...record, state: 'freed' });
  return undefined;
}
