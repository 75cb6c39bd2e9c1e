import type { Attempted } from '../../../contracts/rules/attempts';
import { canonicalJson, type Json, jsonBytes } from '../../../contracts/rules/json';
import { clip } from '../../../contracts/rules/text';
import { keyTaken, stillUnknown } from '../../../contracts/rules/wording';
import type { Scope } from '../../../contracts/wire/activities';
import type { EffectRecord } from '../../../contracts/wire/state';
import { tellKey } from '../../keys/tell';
import type { Run } from '../../run/run';
import { pause } from '../../temporal/activity';
import { toolInput } from '../executors/activity';
import { isFailure, runHook } from '../executors/hook';
import { type ReadyCall, refusal } from '../tool-call';
import type { Layer } from './layer';
import { settled } from './write-ahead';

/** Holds the key of a `once` call while it is at work, unless an earlier call with that key answers it. */
export const runOnce: Layer = async (run, call, next) => {
  const key = call.verdict.key ?? call.verdict.args;
  if (!key) return next();
  const claim = { key, written: call.fingerprint };
  const held = await run.root.ask('claim', claim);
  try {
    // Another run, or a person, may have settled it since.
    if (held?.state === 'unknown' && isStillShared(held, call)) return await next();
    // A record from `standInEntries` answers only once, since a tool with no key may be asked for the same again.
    if (held?.key === claim.written) await run.root.tell('record', { ...held, key: undefined });
    const earlier = held?.state === 'unknown' ? await reconcileLate(run, call, held) : held;
    return earlier && earlier.state !== 'freed' ? answerFrom(earlier, call) : await next();
  } finally {
    await run.root.tell('release', claim);
  }
};

function isStillShared({ shared }: EffectRecord, { verdict }: ReadyCall): boolean {
  return shared !== undefined && shared.id === verdict.shared?.id && Date.now() < shared.until;
}

/** Reconciles the earlier call with this key, whose outcome is unknown. `scope` has the context of that call's run. */
export async function reconcileLate(
  run: Run,
  call: ReadyCall,
  record: EffectRecord,
  scope: Pick<Scope, 'context'> = {},
): Promise<EffectRecord> {
  const { tool, detail, agent, idempotencyKey } = record;
  if (!detail || !tool.hooks?.includes('reconcile') || !(await pause(tool.policy.settle ?? 0))) return record;
  const input = {
    ...toolInput(run, call, idempotencyKey),
    ...scope,
    agent,
    input: detail.input,
    pin: detail.pin,
    name: tool.name,
    version: tool.version,
    // A `reconcile` that fences must shut out the attempt that may still be alive, or else every one.
    earlier: (record.attempt ?? tool.policy.retry.maximumAttempts) - 1,
  };
  const found = await runHook(run, tool, 'agent:reconcile', input);
  if (isFailure(found) || found.wait) return record;
  // A person may have answered meanwhile.
  const answered = run.ledger.records.find(
    (each) => each.idempotencyKey === idempotencyKey && each.state === 'applied',
  );
  if (answered && run.revision > 1) return answered;
  const known = settled(record, found.outcome);
  await run.root.tell('record', known);
  if (known.shared) await tellKey(run, known);
  return known;
}

export function answerFrom({ state, args, written, shared, detail }: EffectRecord, call: ReadyCall): Attempted {
  const { tool, verdict } = call;
  if (state === 'unknown') return refusal(stillUnknown(tool.name));
  const outcome = detail?.outcome;
  const same =
    args === verdict.args ||
    (shared && written === call.fingerprint) ||
    (detail && canonicalJson(detail.input) === canonicalJson(call.input));
  if (outcome && same) return { outcome, attempts: 0 };
  const shown = (value: Json): Json => (jsonBytes(value) > 2000 ? clip(JSON.stringify(value), 2000) : value);
  const result = outcome && !outcome.error ? shown(outcome.result) : 'Its result is no longer kept.';
  return refusal(keyTaken(tool.name, { arguments: detail && shown(detail.input), result }));
}
