import { useState } from 'preact/hooks';
import { promptTokens } from '../../contracts/wire/model';
import { count } from '../../util/count';
import { formatCompact, formatDollars, formatNumber } from '../format';
import { runLink } from '../route';
import type { Story, Turn } from './story';

const BARS = 40;
const KINDS = ['cached', 'input', 'output'] as const;

type Bar = Record<(typeof KINDS)[number] | 'first' | 'last' | 'tokens' | 'dollars', number>;

export function turnTokens({ tokens }: Turn): number {
  return tokens ? promptTokens(tokens) + tokens.output : 0;
}

/** At most `BARS`. Each is the sum of `size` turns. */
function toBars(turns: Turn[], size: number): Bar[] {
  const bars: Bar[] = [];
  for (const [index, each] of turns.entries()) {
    const { turn, tokens, dollars } = each;
    const bar = bars[Math.floor(index / size)] ?? {
      first: turn,
      last: turn,
      cached: 0,
      input: 0,
      output: 0,
      tokens: 0,
      dollars: 0,
    };
    bars[Math.floor(index / size)] = bar;
    bar.last = turn;
    bar.cached += tokens?.cacheRead ?? 0;
    bar.input += (tokens?.input ?? 0) + (tokens?.cacheWrite ?? 0);
    bar.output += tokens?.output ?? 0;
    bar.tokens += turnTokens(each);
    bar.dollars += dollars ?? 0;
  }
  return bars;
}

/** Tokens or cost by turn. A bar leads to its turn. */
export function Spending({ story }: { story: Story }) {
  const [measure, setMeasure] = useState<'tokens' | 'dollars'>('tokens');
  const size = Math.ceil(story.turns.length / BARS);
  const bars = toBars(story.turns, size);
  const most = Math.max(0, ...bars.map((bar) => bar[measure]));
  const isPriced = story.turns.every(({ dollars }) => typeof dollars === 'number');
  const height = (amount: number) => ({ height: `${(100 * amount) / most}%` });
  const describe = ({ first, last, tokens, dollars }: Bar) =>
    `${first === last ? `Turn ${first}` : `Turns ${first} to ${last}`}: ${formatNumber(tokens)} tokens${isPriced ? `, ${formatDollars(dollars)}` : ''}`;
  return (
    <section aria-label="By turn">
      <header>
        <h2>By turn</h2>
        <div class="segments small">
          <button type="button" aria-pressed={measure === 'tokens'} onClick={() => setMeasure('tokens')}>
            Tokens
          </button>
          <button type="button" aria-pressed={measure === 'dollars'} onClick={() => setMeasure('dollars')}>
            Cost
          </button>
        </div>
      </header>
      {most ? (
        <>
          <div class="columns" data-most={measure === 'tokens' ? formatCompact(most) : formatDollars(most)}>
            {bars.map((bar) => (
              <a
                key={bar.first}
                href={runLink(story.id, { turn: bar.first })}
                title={describe(bar)}
                aria-label={describe(bar)}
              >
                {measure === 'tokens' ? (
                  KINDS.map((kind) => <i key={kind} class={kind} style={height(bar[kind])} />)
                ) : (
                  <i class="input" style={height(bar.dollars)} />
                )}
              </a>
            ))}
          </div>
          <p class="axis">
            {bars.map(({ first }, index) => (
              <span key={first}>{index % Math.ceil(bars.length / (size > 1 ? 5 : 10)) === 0 && first}</span>
            ))}
          </p>
          <p class="legend">
            {measure === 'tokens' &&
              KINDS.map((kind) => (
                <span key={kind}>
                  <i class={kind} /> {kind}
                </span>
              ))}
            {size > 1 && <span>{count(size, 'turn')} a bar</span>}
          </p>
        </>
      ) : (
        <p class="muted">No reply has reported {measure === 'tokens' ? 'tokens' : 'a cost'}.</p>
      )}
    </section>
  );
}
