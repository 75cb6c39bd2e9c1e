import { count } from '../../util/count';
import type { Inbox } from '../api/types';
import { formatDollars } from '../format';
import { LIMIT_TITLES, LimitField, raiseLimits, spentOf } from '../run/limits';
import { Need } from './need';

/** A run that stopped at a limit. It suggests twice what the run has spent. */
export function SpentCard({ run, isInRun }: { run: Inbox['spent'][number]; isInRun?: boolean }) {
  const { id, limit, turns = 0, usage } = run;
  const names = limit ? [limit] : (Object.keys(LIMIT_TITLES) as (keyof typeof LIMIT_TITLES)[]);
  const spent = limit && spentOf(limit, run);
  const settle = async (fields: Record<string, string>) => {
    await raiseLimits(id, fields);
    return 'The limit is raised.';
  };
  return (
    <Need
      icon="gauge"
      kind="Spent budget"
      title={limit ? `Stopped at its limit of ${LIMIT_TITLES[limit].toLowerCase()}` : 'Stopped at a limit'}
      about={{ run: id, agent: run.agent, labels: run.labels, requestedAt: run.endedAt }}
      isInRun={isInRun}
      settle={settle}
    >
      {!isInRun && <p>{run.task}</p>}
      <p class="muted">
        It has used {count(turns, 'turn')}
        {typeof usage?.dollars === 'number' && ` and ${formatDollars(usage.dollars)}`}, and keeps its work.
      </p>
      <div class="buttons">
        {names.map((name) => (
          <LimitField
            key={name}
            name={name}
            label={`${LIMIT_TITLES[name]} in all`}
            value={spent ? (name === 'dollars' ? Math.ceil(spent * 200) / 100 : Math.max(10, spent * 2)) : undefined}
          />
        ))}
        <button type="submit" class="button primary">
          Raise and continue
        </button>
      </div>
    </Need>
  );
}
