import { totalTokens } from '../../contracts/wire/run';
import { count } from '../../util/count';
import type { RunRow } from '../api/types';
import { formatCompact, formatDollars, formatNumber } from '../format';
import { LabelLinks } from '../parts/labels';
import { Status } from '../parts/status';
import { Time } from '../parts/time';
import { runLink } from '../route';
import { WaitingOnSummary } from './waiting-on';

interface TableProps {
  runs: RunRow[];
  selected: string[];
  onSelect(ids: string[]): void;
}

export function RunTable({ runs, selected, onSelect }: TableProps) {
  const isAll = selected.length === runs.length;
  const toggle = (id: string) =>
    onSelect(selected.includes(id) ? selected.filter((each) => each !== id) : [...selected, id]);
  return (
    <table class="runs card">
      <thead>
        <tr>
          <th class="pick">
            <input
              type="checkbox"
              aria-label="Select all"
              checked={isAll}
              indeterminate={!isAll && selected.length > 0}
              onChange={() => onSelect(isAll ? [] : runs.map(({ id }) => id))}
            />
          </th>
          <th>Run</th>
          <th class="state">Status</th>
          <th class="waits">Waits on</th>
          <th class="number spare">Turns</th>
          <th class="number spare">Tokens</th>
          <th class="number">Cost</th>
          <th class="number when">Started</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={run.id} run={run} isSelected={selected.includes(run.id)} onToggle={() => toggle(run.id)} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ run, isSelected, onToggle }: { run: RunRow; isSelected: boolean; onToggle(): void }) {
  const { id, usage, turns, unknownOutcomes } = run;
  return (
    <tr class={isSelected ? 'selected' : undefined}>
      <td class="pick">
        <input type="checkbox" aria-label={`Select ${id}`} checked={isSelected} onChange={onToggle} />
      </td>
      <td class="what">
        <a class="task" href={runLink(id)}>
          {run.task || id}
        </a>
        <div class="facts">
          <span>{run.agent}</span>
          <code class="run-id">{id}</code>
          {run.root && <span class="chip">sub-agent</span>}
          {run.forkOf && <span class="chip">fork</span>}
          <LabelLinks labels={run.labels} />
        </div>
      </td>
      <td class="state">
        <Status status={run.status} />
      </td>
      <td class="waits">
        <WaitingOnSummary waits={run.waitingOn} />
        {!!unknownOutcomes && <span class="bad">{count(unknownOutcomes, 'unknown outcome')}</span>}
      </td>
      <td class="number spare">{turns === undefined ? '–' : formatNumber(turns)}</td>
      <td class="number spare">{usage ? formatCompact(totalTokens(usage)) : '–'}</td>
      <td class="number">{formatDollars(usage?.dollars)}</td>
      <td class="number when muted">
        <Time at={run.startedAt} />
      </td>
    </tr>
  );
}
