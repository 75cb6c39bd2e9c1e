import type { Limits } from '../../contracts/wire/plan';
import type { RunProgress } from '../../contracts/wire/queries';
import { totalTokens } from '../../contracts/wire/run';
import { post, runPath } from '../api/request';
import type { RunRow } from '../api/types';
import { useResource } from '../api/use-resource';
import { formatDollars, formatMs, formatNumber } from '../format';
import { Dialog } from '../parts/dialog';

type Spent = Pick<RunRow, 'turns' | 'usage'>;

export const LIMIT_TITLES: Record<keyof Limits, string> = {
  turns: 'Turns',
  dollars: 'Dollars',
  tokens: 'Tokens',
  toolCalls: 'Tool calls',
  time: 'Time',
};
const NAMES = Object.keys(LIMIT_TITLES) as (keyof Limits)[];

export function spentOf(name: keyof Limits, { turns, usage }: Spent): number | null | undefined {
  return {
    turns,
    dollars: usage?.dollars,
    tokens: usage && totalTokens(usage),
    toolCalls: usage?.toolCalls,
    time: undefined,
  }[name];
}

export function formatLimit(name: keyof Limits, amount: number | null | undefined): string {
  if (name === 'dollars' || typeof amount !== 'number') return formatDollars(amount);
  if (amount === Number.MAX_SAFE_INTEGER) return 'no limit';
  return name === 'time' ? formatMs(amount) : formatNumber(amount);
}

/** What a run has spent, against the limits that it has. */
export function Budget({ spent, limits }: { spent: Spent; limits?: Limits }) {
  return (
    <dl class="budget">
      {NAMES.filter((name) => name !== 'time' || limits?.time).map((name) => {
        const used = spentOf(name, spent);
        const limit = limits?.[name];
        const share = limit && typeof used === 'number' ? Math.min(1, used / limit) : undefined;
        return (
          <div key={name}>
            <dt>{name === 'dollars' ? 'Cost' : name === 'time' ? 'Time limit' : LIMIT_TITLES[name]}</dt>
            <dd>
              <strong>{formatLimit(name, name === 'time' ? limit : used)}</strong>
              {share !== undefined && (
                <>
                  <small> of {formatLimit(name, limit)}</small>
                  <span class="track">
                    <i class={share < 0.9 ? 'model' : 'attention'} style={{ width: `${100 * share}%` }} />
                  </span>
                </>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

export function LimitField({
  name,
  label,
  hint,
  value,
}: {
  name: keyof Limits;
  label: string;
  hint?: string;
  value?: number;
}) {
  const number = { type: 'number', min: 0, step: name === 'dollars' ? 'any' : 1, defaultValue: value } as const;
  return (
    <label class="field">
      {label}
      <input
        name={name}
        {...(name === 'time' ? { placeholder: hint ?? '30m, 2h or 7d' } : { ...number, placeholder: hint })}
      />
    </label>
  );
}

/** Sends the `LimitField`s that were filled in. */
export async function raiseLimits(id: string, fields: Record<string, string>): Promise<void> {
  const given = NAMES.filter((name) => fields[name]?.trim());
  if (!given.length) throw new Error('Give a new limit.');
  const limits = given.map((name) => [name, name === 'time' ? fields[name] : Number(fields[name])]);
  await post(runPath(id, 'limits'), Object.fromEntries(limits));
}

export function LimitsDialog({ id, onClose }: { id: string; onClose(): void }) {
  const limits = useResource<RunProgress>(runPath(id, 'progress')).data?.limits;
  return (
    <Dialog
      title="Raise limits"
      verb="Set limits"
      done="The limits are set."
      work={(fields) => raiseLimits(id, fields)}
      onClose={onClose}
    >
      <p class="muted">Each is a total for the whole run. An empty field keeps its limit.</p>
      <div class="field-grid">
        {NAMES.map((name) => (
          <LimitField
            key={name}
            name={name}
            label={LIMIT_TITLES[name]}
            hint={limits?.[name] ? `Now ${formatLimit(name, limits[name])}` : undefined}
          />
        ))}
      </div>
    </Dialog>
  );
}
