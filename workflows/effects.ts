import type { Attempted } from '../contracts/attempts';
import { keyTaken, stillUnknown } from '../contracts/errors';
import { canonicalJson, type Json, jsonBytes } from '../contracts/json';
import type { Outcome } from '../contracts/outcome';
import type { EffectRecord } from '../contracts/state';
import { clip, fingerprint } from '../contracts/text';
import { wait } from './activity';
import type { Pass } from './execute';
import type { Run } from './run';
import { isFailure, runHook, toolInput } from './run-tool';
import { type ReadyStep, refusal } from './step';

type Work = () => Promise<Attempted | undefined>;

/** Does `work` while holding the key of a `once` call, unless an earlier call with that key answers it. */
export async function guardEffect(run: Run, step: ReadyStep, work: Work): Promise<Attempted | undefined> {
  const key = step.verdict.key ?? step.verdict.args;
  if (!key) return work();
  const claim = { key, written: asWritten(step) };
  const held = await run.root.ask('claim', claim);
  try {
    const earlier = held?.state === 'unknown' ? await reconcileLate(run, step, held) : held;
    return earlier && earlier.state !== 'freed' ? answerFrom(earlier, step) : await work();
  } finally {
    await run.root.tell('release', claim);
  }
}

/** The model's own words, which it may repeat although a repair or an edit would come out differently. */
function asWritten({ call }: ReadyStep): string {
  return fingerprint(canonicalJson([call.name, call.malformed?.raw ?? call.input]));
}

/** Writes a call into the ledger before it starts, so that even a terminated run knows that it may have happened. */
export async function recordEffect(run: Run, step: ReadyStep, pass: Pass, work: Work): Promise<Attempted | undefined> {
  const { name, version, policy, hooks } = step.tool;
  const { key, args } = step.verdict;
  const compensates = Boolean(run.plan.compensate || run.state.parent?.compensates);
  const open = compensates && (args !== undefined || Boolean(hooks?.includes('compensate')));
  if (!args && !open) return work();

  const record: EffectRecord = {
    idempotencyKey: pass.idempotencyKey,
    run: run.id,
    agent: run.plan.agent,
    tool: { name, version, policy, hooks },
    key: key ?? args,
    args,
    written: args && asWritten(step),
    state: 'unknown',
    open,
    detail: { input: step.input },
  };
  await run.root.tell('record', record);
  const end = await work();
  if (end || pass.effect === 'none')
    await run.root.tell('record', settled({ ...record, attempt: end?.attempts }, end?.fallbackFor ?? end?.outcome));
  return end;
}

/** The record as an outcome leaves it. With no outcome, nothing happened. */
function settled(record: EffectRecord, outcome: Outcome | undefined): EffectRecord {
  const effect = outcome && (outcome.error?.effect ?? 'applied');
  if (effect === 'unknown') return record;
  if (effect !== 'applied' || !outcome) return { ...record, state: 'freed', detail: undefined };
  // Without a key of its own, a tool may be asked for the same thing twice.
  const key = record.key === record.args ? undefined : record.key;
  const detail = record.detail && { ...record.detail, outcome: { ...outcome, images: undefined } };
  return { ...record, key, state: 'applied', detail };
}

/** Asking again is the occasion to find out what became of an earlier call. */
async function reconcileLate(run: Run, step: ReadyStep, record: EffectRecord): Promise<EffectRecord> {
  const { tool, detail, agent, idempotencyKey } = record;
  if (!detail || !tool.hooks?.includes('reconcile') || !(await wait(tool.policy.settle ?? 0))) return record;
  const input = {
    ...toolInput(run, step, idempotencyKey),
    agent,
    input: detail.input,
    name: tool.name,
    version: tool.version,
    // A `reconcile` that fences must shut out the attempt that may still be alive, or else every one.
    earlier: (record.attempt ?? tool.policy.retry.maximumAttempts) - 1,
  };
  const found = await runHook(run, tool, 'agent:reconcile', input);
  if (isFailure(found)) return record;
  const known = settled(record, found.outcome);
  await run.root.tell('record', known);
  return known;
}

function answerFrom({ state, args, detail }: EffectRecord, step: ReadyStep): Attempted {
  const { tool, verdict } = step;
  if (state === 'unknown') return refusal(stillUnknown(tool.name));
  const outcome = detail?.outcome;
  const same = args === verdict.args || (detail && canonicalJson(detail.input) === canonicalJson(step.input));
  if (outcome && same) return { outcome, attempts: 0 };
  const shown = (value: Json): Json => (jsonBytes(value) > 2000 ? clip(JSON.stringify(value), 2000) : value);
  const result = outcome && !outcome.error ? shown(outcome.result) : 'Its result is no longer kept.';
  return refusal(keyTaken(tool.name, { arguments: detail && shown(detail.input), result }));
}
