import { jsonBytes } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import type { RunResult, Undo } from '../../contracts/wire/run';
import type { EffectRecord } from '../../contracts/wire/state';
import { isFailure, runHook } from '../calls/executors/hook';
import { tellKey } from '../keys/tell';
import { UNDONE } from '../model/conversation';
import type { Run } from '../run/run';
import { isWithin } from './root';

const LISTED = 200;

/** Undoes the run's calls, and tells the model, which a follow-up may ask to go on. */
export async function compensate(run: Run): Promise<RunResult['compensation']> {
  const compensation = await run.root.ask('undo', null);
  if (compensation?.undone.length) {
    const more =
      compensation.undone.length === LISTED && compensation.omitted
        ? ` These are the latest ${LISTED}. Earlier calls may have been undone too.`
        : '';
    run.conversation.note(`${UNDONE} ${JSON.stringify(compensation.undone)}${more}`);
    run.turns.setPaused(false);
  }
  return compensation;
}

/** On the root: undoes what `owner` and its sub-agents applied, newest first. One failure does not stop the rest. */
export async function undoCalls(run: Run, owner: string): Promise<RunResult['compensation']> {
  const undone: Undo[] = [];
  const notUndone: Undo[] = [];
  const records = run.ledger.records.filter(
    (record) => record.open && record.state !== 'freed' && isWithin(record.run, owner),
  );
  for (const [index, record] of records.reverse().entries()) {
    const reason = index < MAX.undos ? await undo(run, record) : `One ending undoes at most ${MAX.undos} calls.`;
    const input = record.detail?.input;
    (reason ? notUndone : undone).push({
      tool: record.tool.name,
      input: input && jsonBytes(input) <= 500 ? input : undefined,
      reason,
    });
  }
  const omitted = Math.max(0, undone.length - LISTED) + Math.max(0, notUndone.length - LISTED);
  return { undone: undone.slice(0, LISTED), notUndone: notUndone.slice(0, LISTED), omitted: omitted || undefined };
}

/** Resolves to the reason why the call could not be undone, if there is one. */
async function undo(run: Run, record: EffectRecord): Promise<string | undefined> {
  const { tool, detail, agent, idempotencyKey } = record;
  const { name, version, hooks, policy } = tool;
  if (!hooks?.includes('compensate')) return 'The tool has no compensate function.';
  if (!detail) return 'Its arguments are no longer kept.';
  const { inlineBytes } = run.plan;
  const input = {
    ...run.toolScope,
    agent,
    name,
    version,
    idempotencyKey,
    inlineBytes,
    input: detail.input,
    pin: detail.pin,
    jitter: policy.retry.jitter,
  };
  // An attempt that was cancelled a moment ago may yet land, so no answer of `reconcile` could be trusted here.
  if (record.state === 'unknown') return 'Whether it took effect is unknown.';
  const { outcome } = detail;
  if (outcome && !outcome.error && outcome.partial && !outcome.stored) return 'Its result could not be kept whole.';

  const result = await runHook(run, tool, 'agent:compensate', { ...input, outcome });
  if (isFailure(result)) return clip(`Compensation failed: ${result.message}`, 300);
  run.ledger.put({ ...record, state: 'freed', detail: undefined });
  if (record.shared) await tellKey(run, record, 'undone');
  return undefined;
}
