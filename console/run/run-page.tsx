import { useEffect, useState } from 'preact/hooks';
import type { RunProgress } from '../../contracts/wire/queries';
import type { RunResult } from '../../contracts/wire/run';
import { runPath } from '../api/request';
import type { ServerInfo } from '../api/types';
import { useResource } from '../api/use-resource';
import { Loaded } from '../parts/states';
import { Value } from '../parts/value';
import { useTitle } from '../route';
import { WaitingOnSummary } from '../runs/waiting-on';
import { Conversation } from './conversation';
import { ForkDialog } from './fork-dialog';
import { Budget } from './limits';
import { RunHeader } from './run-header';
import { Spending } from './spending';
import { Timeline } from './timeline';
import { useLiveRun, useReloadOn } from './use-live-run';
import { useWindow } from './use-window';

export function RunPage({ id, query, info }: { id: string; query: URLSearchParams; info?: ServerInfo }) {
  useTitle(id);
  const live = useLiveRun(id);
  const { story, detail } = live;
  const marked = Number(query.get('turn')) || undefined;
  const range = useWindow(story, marked);
  // This is a query, which Temporal Cloud bills, so only an event has it read again.
  const progress = useResource<RunProgress>(detail.data && runPath(id, 'progress'));
  useReloadOn(story.seq, progress.reload);
  const [forkFrom, setForkFrom] = useState<number>();
  // A narrow screen has room for one of the two.
  const [pane, setPane] = useState('conversation');
  useEffect(() => setPane('conversation'), [marked]);

  return (
    <div class="run">
      <Loaded from={detail}>
        {(run) => (
          <>
            <RunHeader run={run} info={info} />
            <div class="segments panes">
              <button type="button" aria-pressed={pane === 'conversation'} onClick={() => setPane('conversation')}>
                Conversation
              </button>
              <button type="button" aria-pressed={pane === 'figures'} onClick={() => setPane('figures')}>
                Cost and timeline
              </button>
            </div>
            <div class={`run-body shows-${pane}`}>
              <Conversation
                live={live}
                run={run}
                range={range}
                marked={marked}
                onFork={run.root ? undefined : setForkFrom}
              />
              <aside class="figures" aria-label="Cost and timeline">
                <Budget spent={run.result ?? progress.data ?? run} limits={progress.data?.limits} />
                {!!run.waitingOn?.length && (
                  <section>
                    <h2>Waits on</h2>
                    <WaitingOnSummary waits={run.waitingOn} />
                  </section>
                )}
                {run.result && <Results result={run.result} />}
                <Spending story={story} />
                <Timeline story={story} range={range} />
              </aside>
            </div>
          </>
        )}
      </Loaded>
      {forkFrom !== undefined && <ForkDialog id={id} turn={forkFrom} onClose={() => setForkFrom(undefined)} />}
    </div>
  );
}

function Results({ result: { output, compensation } }: { result: RunResult }) {
  return (
    <>
      {Object.entries({ Output: output, Compensation: compensation }).map(
        ([title, value]) =>
          value !== undefined && (
            <section key={title}>
              <h2>{title}</h2>
              <Value value={value} />
            </section>
          ),
      )}
    </>
  );
}
