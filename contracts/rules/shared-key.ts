import type { KeyCall, KeyNews, KeyState } from '../wire/shared-key';

/** A shared key after `news`. News of another call, and news that comes too late, change nothing. */
export function advanceKey(key: KeyState, news: KeyNews): KeyState {
  const { phase, record } = key;
  if (news?.of !== record.idempotencyKey || phase === 'free') return key;
  if (phase === 'applied') return news.type === 'undone' ? { ...key, phase: 'free' } : key;
  switch (news.type) {
    case 'started':
      return phase === 'claimed' ? { ...withCall(key, news), phase: 'started' } : key;
    case 'applied': {
      const detail = { input: {}, ...record.detail, outcome: news.outcome };
      return { ...key, phase: 'applied', record: { ...record, state: 'applied', detail } };
    }
    case 'unknown': {
      const known = phase === 'claimed' && news.call ? withCall(key, news.call) : key;
      return { ...known, phase: 'unknown', record: { ...known.record, attempt: news.attempt ?? record.attempt } };
    }
    case 'abandoned':
      return { ...key, phase: phase === 'claimed' ? 'free' : 'unknown' };
    case 'freed':
    case 'undone':
      return { ...key, phase: 'free' };
    default:
      return key;
  }
}

function withCall(key: KeyState, { input, pin, context }: KeyCall): KeyState {
  return { ...key, context, record: { ...key.record, detail: { input, pin } } };
}

/** Whether the call that holds the key may still be at work. */
export const isHeld = ({ phase }: KeyState): boolean => phase === 'claimed' || phase === 'started';
