import { formatRelative } from '../format';
import { Store, useStore } from '../store';

const ticks = new Store(0);
setInterval(() => ticks.set(ticks.value + 1), 30_000);

export function Time({ at }: { at: string | number }) {
  useStore(ticks);
  const time = new Date(at);
  return (
    <time dateTime={time.toISOString()} title={time.toLocaleString()}>
      {formatRelative(+time, Date.now())}
    </time>
  );
}
