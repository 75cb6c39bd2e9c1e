import type { Attempted } from '../../../contracts/rules/attempts';
import { noRoomAtRoot } from '../../../contracts/rules/wording';
import type { Outcome } from '../../../contracts/wire/outcome';
import type { EffectRecord } from '../../../contracts/wire/state';
import type { Run } from '../../run/run';
import { type ReadyCall, refusal } from '../tool-call';
import type { Layer } from './layer';

/** Writes a call into the ledger before it starts, so that even a terminated run knows that it may have happened. */
export const writeAhead: Layer = (run, call, next) => (call.tool.delegate ? next() : recordEffect(run, call, next));

const recordEffect: Layer = async (run, call, next) => {
  if (!isRecorded(run, call)) return next();
  if (run.origin.parent && run.root.isCrowded) return refusal(noRoomAtRoot(call.tool.name));
  const record = recordOf(run, call);
  await run.root.tell('record', record);
  const end = await next();
  if (end || call.earlier.effect === 'none') await run.root.tell('record', recordAfter(record, end));
  return end;
};

/** Whether the call must not be repeated, or may have to be undone. */
export function isRecorded(run: Run, call: ReadyCall): boolean {
  return call.verdict.args !== undefined || isUndoable(run, call);
}

function isUndoable({ plan, origin }: Run, { tool, verdict }: ReadyCall): boolean {
  const compensates = Boolean(plan.compensate || origin.parent?.compensates);
  return compensates && (verdict.args !== undefined || Boolean(tool.hooks?.includes('compensate')));
}

/** The record of a call that is about to start. */
export function recordOf(run: Run, call: ReadyCall): EffectRecord {
  const { name, version, policy, hooks } = call.tool;
  const { key, args, pin, shared } = call.verdict;
  return {
    idempotencyKey: call.idempotencyKey,
    run: run.id,
    agent: run.plan.agent,
    tool: { name, version, policy, hooks },
    key: key ?? args,
    args,
    written: args && call.fingerprint,
    state: 'unknown',
    open: isUndoable(run, call),
    detail: { input: call.input, pin },
    shared: shared && { id: shared.id, until: Date.now() + shared.lifetime },
  };
}

export function recordAfter(record: EffectRecord, end: Attempted | undefined): EffectRecord {
  return settled({ ...record, attempt: end?.attempts }, end?.fallbackFor ?? end?.outcome);
}

/** The record as an outcome leaves it. With no outcome, nothing happened. */
export function settled(record: EffectRecord, outcome: Outcome | undefined): EffectRecord {
  const effect = outcome && (outcome.error?.effect ?? 'applied');
  if (effect === 'unknown') return record;
  if (effect !== 'applied' || !outcome) return { ...record, state: 'freed', detail: undefined };
  // Without a key of its own, a tool may be asked for the same thing twice.
  const key = record.key === record.args ? undefined : record.key;
  const detail = record.detail && { ...record.detail, outcome: { ...outcome, images: undefined } };
  return { ...record, key, state: 'applied', detail };
}
