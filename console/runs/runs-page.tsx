import { useState } from 'preact/hooks';
import { count } from '../../util/count';
import type { RunRow } from '../api/types';
import { useResource } from '../api/use-resource';
import { formatDollars } from '../format';
import { Empty, Loaded } from '../parts/states';
import { runsLink, toSearch, useTitle } from '../route';
import { BulkActions } from './bulk-actions';
import { Filters, type RunFilter } from './filters';
import { RunTable } from './run-table';

const PAGE_SIZE = 50;

export function RunsPage({ query }: { query: URLSearchParams }) {
  useTitle('Runs');
  const filter = { agent: query.get('agent') ?? '', status: query.get('status') ?? '', label: query.getAll('label') };
  const after = query.get('after') ?? undefined;
  const path = `runs${toSearch({ ...filter, after, limit: PAGE_SIZE })}`;
  const list = useResource<{ runs: RunRow[]; next?: string }>(path, 4000);
  const runs = list.data?.runs ?? [];
  const [picked, setPicked] = useState<string[]>([]);
  // An order must never reach a run that is out of sight.
  const selected = picked.filter((id) => runs.some((run) => run.id === id));

  return (
    <div class="page">
      <header class="page-head">
        <h1>Runs</h1>
        {runs.length > 0 && <p class="muted">{summary(runs)}</p>}
      </header>
      <Filters filter={filter} seen={runs.map(({ agent }) => agent)} />
      <Loaded from={list}>
        {({ next }) => (
          <>
            {runs.length ? (
              <RunTable runs={runs} selected={selected} onSelect={setPicked} />
            ) : (
              <NoRuns filter={filter} />
            )}
            <div class="buttons end">
              {after && (
                <a class="button" href={runsLink(filter)}>
                  First page
                </a>
              )}
              {next && (
                <a class="button" href={runsLink({ ...filter, after: next })}>
                  Next page
                </a>
              )}
            </div>
          </>
        )}
      </Loaded>
      <BulkActions selected={selected} onSelect={setPicked} />
    </div>
  );
}

function summary(runs: RunRow[]): string {
  // A root's usage includes that of its sub-agents.
  const costs = runs.filter(({ root }) => !runs.some(({ id }) => id === root)).map(({ usage }) => usage?.dollars);
  const dollars = costs.reduce<number>((sum, cost) => sum + (cost ?? 0), 0);
  const cost = costs.includes(null) ? `${formatDollars(dollars)} where the price is known` : formatDollars(dollars);
  return `${count(runs.length, 'run')} on this page · ${cost}`;
}

function NoRuns({ filter }: { filter: RunFilter }) {
  return toSearch(filter) ? (
    <Empty icon="runs" title="No run matches">
      <a href={runsLink()}>Clear the filters</a>
    </Empty>
  ) : (
    <Empty icon="runs" title="No runs yet">
      <p>
        <a href="#/agents">Chat with an agent</a>, or start a run with <code>perdure start</code>.
      </p>
    </Empty>
  );
}
