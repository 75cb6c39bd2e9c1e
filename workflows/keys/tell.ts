import type { JsonObject } from '../../contracts/rules/json';
import { KEY } from '../../contracts/wire/names';
import type { KeyNews } from '../../contracts/wire/shared-key';
import type { EffectRecord } from '../../contracts/wire/state';
import type { Run } from '../run/run';

/** Tells a shared key how its call ended, or with `undone` that it was compensated. A cancel does not stop it. */
export async function tellKey(
  run: Run,
  record: EffectRecord,
  type: EffectRecord['state'] | 'undone' = record.state,
): Promise<void> {
  if (!record.shared) return;
  // It fails only when the key is free, and so has no workflow.
  await run.root.signal(record.shared.id, KEY.signal, toNews(record, type, run.origin.context)).catch(() => undefined);
}

function toNews(
  record: EffectRecord,
  type: EffectRecord['state'] | 'undone',
  context: JsonObject | undefined,
): KeyNews {
  const { idempotencyKey: of, attempt, detail } = record;
  if (type === 'applied') return { of, type, outcome: detail?.outcome };
  return type === 'unknown' ? { of, type, attempt, call: detail && { ...detail, context } } : { of, type };
}
