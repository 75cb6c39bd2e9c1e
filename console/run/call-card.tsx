import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { WaitKind } from '../../contracts/wire/wait';
import { count } from '../../util/count';
import { formatMs, parseJson, sentenceCase } from '../format';
import { Fold } from '../parts/fold';
import { Icon, type IconName } from '../parts/icon';
import type { Tone } from '../parts/status';
import { toPreview } from '../parts/value';
import { CallArguments, CallResult } from './call-detail';
import type { Call } from './story';
import { SubAgent } from './sub-agent';

/** The run whose calls are on show, and its agent. `delegates` gives the agent behind a tool, if there is one. */
export const RunScope = createContext({
  id: '',
  agent: '',
  delegates: (_agent: string, _tool: string): string | undefined => undefined,
});

const SHOWN_CALLS = 20;
const WAITS: Record<WaitKind, string> = {
  approval: 'Needs approval',
  question: 'Needs an answer',
  event: 'Waits for an event',
  sleep: 'Sleeps',
};

export function stateOf({ end, wait }: Call): { tone: Tone; icon: IconName; words: string } {
  if (end?.error === 'CANCELLED') return { tone: 'quiet', icon: 'cross', words: 'Cancelled' };
  if (end?.error) return { tone: 'bad', icon: 'cross', words: sentenceCase(end.error) };
  if (end) return { tone: 'good', icon: 'check', words: Number.isNaN(end.ms) ? '' : formatMs(end.ms) };
  if (wait && !wait.to) return { tone: 'attention', icon: 'clock', words: WAITS[wait.kind] };
  return { tone: 'busy', icon: 'spinner', words: 'Running' };
}

export function Calls({ calls }: { calls: Call[] }) {
  const [shown, setShown] = useState(SHOWN_CALLS);
  if (!calls.length) return null;
  return (
    <div class="calls">
      {calls.slice(0, shown).map((call) => (
        <CallCard key={call.id} call={call} />
      ))}
      {calls.length > shown && (
        <button type="button" class="button plain" onClick={() => setShown(shown * 3)}>
          Show more of {count(calls.length, 'call')}
        </button>
      )}
    </div>
  );
}

function CallCard({ call }: { call: Call }) {
  const scope = useContext(RunScope);
  const { end, subRun, retries, notes } = call;
  const { tone, icon, words } = stateOf(call);
  const delegate = scope.delegates(scope.agent, call.tool);
  const hasRun = !end || end.attempts > 0 || !end.error || end.error === 'EXECUTION_FAILED';
  const failure = end ? undefined : retries.at(-1);
  const summary = (
    <>
      <span class={tone}>
        <Icon name={icon} />
      </span>
      <code class="call-name">{call.tool}</code>
      <span class="call-preview">{toPreview(parseJson(call.input) ?? call.input)}</span>
      {delegate && <span class="chip">sub-agent</span>}
      {call.invalidFields && !end?.error && <span class="chip attention">repaired</span>}
      {call.fallback && <span class="chip attention">fallback</span>}
      {end && end.attempts > 1 && <span class="chip attention">{end.attempts} attempts</span>}
      <span class={`call-state ${tone === 'good' ? 'muted' : tone}`}>{words}</span>
    </>
  );
  return (
    <div class="call">
      <Fold summary={summary} isOpen={call.inner.length > 0}>
        <CallArguments run={scope.id} call={call} />
        <Calls calls={call.inner} />
        {delegate && hasRun && <SubAgent id={subRun} agent={delegate} isOver={!!end} />}
        {retries.map(({ attempt, error }) => (
          <p key={attempt} class="call-note bad">
            Attempt {attempt} failed: {error}
          </p>
        ))}
        <CallResult run={scope.id} call={call} />
      </Fold>
      {failure && (
        <p class="call-note bad">
          Trying again after attempt {failure.attempt}: {failure.error}
        </p>
      )}
      {!end && call.progress && <p class="call-note muted">{call.progress}</p>}
      {notes.map(({ tone, text }) => (
        <p key={text} class={`call-note ${tone}`}>
          {text}
        </p>
      ))}
    </div>
  );
}
