import type { WaitingOn } from '../../contracts/wire/run';
import { Time } from '../parts/time';

const WORDS: Record<WaitingOn['kind'], string> = {
  model: 'The model',
  tool: 'Tool',
  key: 'A key that another run holds',
  approval: 'Approval of',
  question: 'An answer to',
  event: 'An event for',
  sleep: 'The end of',
  'sub-agent': 'Sub-agent',
  worker: 'A worker',
  step: 'Step',
};

/** The wait that is most likely to be the trouble, and how many others there are. */
export function WaitingOnSummary({ waits = [] }: { waits?: WaitingOn[] }) {
  const wait = waits.find(({ lastError, kind }) => lastError || kind === 'worker') ?? waits[0];
  if (!wait) return null;
  const { kind, name, since, attempt = 1, lastError } = wait;
  return (
    <div class="waiting-on">
      <span>
        {kind === 'approval' && !name ? 'Approval' : WORDS[kind]} {name && <code>{name}</code>}
        {attempt > 1 && `, attempt ${attempt}`}
        {waits.length > 1 && ` and ${waits.length - 1} more`}
      </span>
      {lastError ? (
        <small class="bad" title={lastError}>
          {lastError}
        </small>
      ) : (
        since && (
          <small class="muted">
            began <Time at={since} />
          </small>
        )
      )}
    </div>
  );
}
