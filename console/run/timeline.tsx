import { formatMs } from '../format';
import { runLink } from '../route';
import { stateOf } from './call-card';
import type { Call, Story, Turn } from './story';
import type { EntryWindow } from './use-window';

const ROWS = 60;
/** A stretch in which nothing begins or ends is drawn no longer than this. */
const LONGEST_GAP_MS = 5000;

interface Span {
  turn: number;
  name: string;
  tone: string;
  from: number;
  /** Left out while it lasts. */
  to?: number;
  wait?: Call['wait'];
}

function spansOf({ turn, from, at, calls }: Turn): Span[] {
  const ofCall = (call: Call): Span[] => [
    { turn, name: call.tool, tone: stateOf(call).tone, from: call.at, to: call.end?.at, wait: call.wait },
    ...call.inner.flatMap(ofCall),
  ];
  return [{ turn, name: 'model', tone: 'model', from, to: at }, ...calls.flatMap(ofCall)];
}

/** Gives each instant its place from 0 to 100. `undefined` is the present, at the right edge. */
function toScale(spans: Span[]): { place(time?: number): number; isShortened: boolean } {
  const instants = spans.flatMap(({ from, to, wait }) => [from, to, wait?.from, wait?.to]);
  const times = [...new Set(instants.filter((time) => time !== undefined))].sort((a, b) => a - b);
  const gaps = times.map((time, index) => time - (times[index - 1] ?? time));
  let length = 0;
  const places = new Map<number, number>();
  for (const [index, time] of times.entries()) {
    length += Math.min(gaps[index] ?? 0, LONGEST_GAP_MS);
    places.set(time, length);
  }
  const whole = (length || 1) * (spans.some(({ to }) => to === undefined) ? 1.25 : 1);
  return {
    place: (time) => (time === undefined ? 100 : (100 * (places.get(time) ?? 0)) / whole),
    isShortened: gaps.some((gap) => gap > LONGEST_GAP_MS),
  };
}

/** When the model and each call of the turns on the page began and ended. */
export function Timeline({ story, range }: { story: Story; range: EntryWindow }) {
  const all = story.entries
    .slice(range.from, range.to)
    .flatMap((entry) => (entry.kind === 'turn' ? spansOf(entry) : []));
  const spans = range.to < story.entries.length ? all.slice(0, ROWS) : all.slice(-ROWS);
  const { place, isShortened } = toScale(spans);
  const extent = ({ from, to }: { from: number; to?: number }) => ({
    left: `${place(from)}%`,
    width: `${place(to) - place(from)}%`,
  });
  return (
    <section aria-label="Timeline">
      <header>
        <h2>Timeline</h2>
        {isShortened && <small class="muted">Long stretches are shortened</small>}
      </header>
      {!spans.length && <p class="muted">No turn has finished yet.</p>}
      <ol class="timeline">
        {spans.map((span, index) => (
          <li key={index}>
            {span.tone === 'model' ? (
              <a href={runLink(story.id, { turn: span.turn })}>Turn {span.turn}</a>
            ) : (
              <code title={span.name}>{span.name}</code>
            )}
            <span class="track">
              <i class={span.tone} style={extent(span)} />
              {span.wait && <i class="attention" style={extent(span.wait)} />}
            </span>
            <small>{span.to === undefined ? 'open' : formatMs(span.to - span.from)}</small>
          </li>
        ))}
      </ol>
    </section>
  );
}
