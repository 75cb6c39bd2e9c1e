import type { RunPhase } from '../../contracts/wire/run';
import { sentenceCase } from '../format';

export type Tone = 'good' | 'busy' | 'attention' | 'bad' | 'quiet';

export const STATUS_TONES: Record<RunPhase, Tone> = {
  running: 'busy',
  waiting: 'attention',
  completed: 'good',
  limit_reached: 'attention',
  failed: 'bad',
  truncated: 'bad',
  refused: 'bad',
  cancelled: 'quiet',
};

export function Status({ status }: { status: RunPhase }) {
  return <span class={`status ${STATUS_TONES[status]}`}>{sentenceCase(status)}</span>;
}
