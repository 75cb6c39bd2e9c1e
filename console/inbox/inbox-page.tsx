import { count } from '../../util/count';
import type { Inbox } from '../api/types';
import type { Resource } from '../api/use-resource';
import { Empty, Loaded } from '../parts/states';
import { useTitle } from '../route';
import { SpentCard } from './spent-card';
import { UnknownCard } from './unknown-card';
import { WaitCard } from './wait-card';

export const inboxSize = ({ waits, spent, unknown }: Inbox): number => waits.length + spent.length + unknown.length;

export function InboxPage({ inbox }: { inbox: Resource<Inbox> }) {
  useTitle('Inbox');
  const size = inbox.data ? inboxSize(inbox.data) : 0;
  return (
    <div class="page narrow">
      <header class="page-head">
        <h1>Inbox</h1>
        {size > 0 && <p class="muted">{count(size, 'thing needs', 'things need')} a person</p>}
      </header>
      <Loaded from={inbox}>
        {({ waits, spent, unknown }) => (
          <>
            {/* Oldest first, since those are nearest their deadlines. */}
            {waits
              .toSorted((a, b) => a.requestedAt.localeCompare(b.requestedAt))
              .map((wait) => (
                <WaitCard key={`${wait.run} ${wait.id}`} wait={wait} />
              ))}
            {unknown.map((outcome) => (
              <UnknownCard key={`${outcome.root} ${outcome.id}`} outcome={outcome} />
            ))}
            {spent.map((run) => (
              <SpentCard key={run.execution} run={run} />
            ))}
            {!size && (
              <Empty icon="check" title="Nothing needs you">
                Approvals, questions, spent budgets and unknown outcomes appear here.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
