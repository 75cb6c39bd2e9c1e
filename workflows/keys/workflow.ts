import {
  ApplicationFailure,
  condition,
  defineQuery,
  defineSignal,
  defineUpdate,
  setHandler,
  upsertMemo,
} from '@temporalio/workflow';
import { advanceKey, isHeld } from '../../contracts/rules/shared-key';
import { KEY } from '../../contracts/wire/names';
import type { KeyClaim, KeyMemo, KeyNews, KeyState } from '../../contracts/wire/shared-key';

/**
 * One call's hold on a key that runs share. Temporal allows one open execution for an id, which is what keeps other
 * calls out. It stays open for the key's lifetime, since retention would forget a closed one.
 */
export async function perdureKey(claim: KeyClaim): Promise<void> {
  let key: KeyState = { ...claim, phase: 'claimed' };
  const hear = (news: KeyNews): void => {
    const before = key.phase;
    key = advanceKey(key, news);
    if (key.phase === 'applied' && before !== 'applied') upsertMemo({ applied: true } satisfies Partial<KeyMemo>);
  };
  // A refusal leaves no trace in history, so a call's later attempts do not store its arguments again.
  const validator = (news: KeyNews): void => {
    if (advanceKey(key, news) !== key) return;
    const isHolder = key.phase === 'started' && news?.of === key.record.idempotencyKey;
    throw ApplicationFailure.nonRetryable('The call cannot start now.', isHolder ? KEY.startedBefore : 'NotHolder');
  };
  const description = 'Used by the runs that share this key. To settle its outcome, use "perdure reconcile".';
  setHandler(defineQuery<KeyState>(KEY.query), () => key);
  setHandler(defineSignal<[KeyNews]>(KEY.signal), hear, { description });
  setHandler(defineUpdate<void, [KeyNews]>(KEY.update), hear, { validator, description });

  const isFree = (): boolean => key.phase === 'free';
  await condition(() => !isHeld(key));
  if (!isFree()) await condition(isFree, claim.lifetime, { summary: 'The key expires' });
  key = { ...key, phase: 'free' };
}
