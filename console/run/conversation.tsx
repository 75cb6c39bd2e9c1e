import { useState } from 'preact/hooks';
import type { UnknownOutcome } from '../../contracts/wire/run';
import { count } from '../../util/count';
import { post, runPath } from '../api/request';
import type { AgentInfo, RunDetail } from '../api/types';
import { useResource } from '../api/use-resource';
import { SpentCard } from '../inbox/spent-card';
import { UnknownCard } from '../inbox/unknown-card';
import { WaitCard } from '../inbox/wait-card';
import { Loading, Problem } from '../parts/states';
import { RunScope } from './call-card';
import { Composer } from './composer';
import { Entries } from './entries';
import { Inherited } from './inherited';
import type { LiveRun } from './use-live-run';
import { useScrolling } from './use-scrolling';
import type { EntryWindow } from './use-window';

interface ConversationProps {
  live: LiveRun;
  run: RunDetail;
  range: EntryWindow;
  marked?: number;
  /** Starts with the cursor in the message box. */
  isFocused?: boolean;
  onFork?(turn: number): void;
}

/** A run's entries, what it needs from a person, and a box to write in. It follows the end until one scrolls away. */
export function Conversation({ live: { story, error }, run, range, marked, isFocused, onFork }: ConversationProps) {
  const { id, agent } = run;
  const source = run.forkOf?.at(-1);
  const agents = useResource<{ agents: AgentInfo[] }>('agents', 'once').data?.agents;
  const delegates = (caller: string, tool: string) =>
    agents?.find(({ name }) => name === caller)?.tools?.find(({ name }) => name === tool)?.delegate?.agent;
  const [sent, setSent] = useState<{ id: string; text: string }[]>([]);
  const { length } = story.entries;
  const { thread, keepingPlace } = useScrolling(story, range, marked);

  const send = async (message: string, messageId: string) => {
    const isAnswer = run.waits.some(({ kind }) => kind === 'question');
    await post(runPath(id, 'messages'), { message, id: messageId });
    if (!isAnswer) setSent((earlier) => [...earlier, { id: messageId, text: message }]);
    range.latest();
  };
  const unread = story.hasEnded ? [] : sent.filter(({ id }) => !story.messageIds.has(id));

  return (
    <div class="conversation">
      <section
        class="thread"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard scrolls only what has the focus
        tabIndex={0}
        {...thread}
      >
        <div class="thread-content">
          {range.from > 0 && (
            <button type="button" class="button pager" onClick={() => keepingPlace(0, range.earlier)}>
              Show earlier ({count(range.from, 'entry', 'entries')})
            </button>
          )}
          {!length && !error && !source && <Loading />}
          <RunScope.Provider value={{ id, agent, delegates }}>
            {source && range.from === 0 && <Inherited story={story} source={source} />}
            <Entries story={story} from={range.from} to={range.to} marked={marked} onFork={onFork} />
          </RunScope.Provider>
          {range.to < length && (
            <button type="button" class="button pager" onClick={() => keepingPlace(-1, range.later)}>
              Show later ({count(length - range.to, 'entry', 'entries')})
            </button>
          )}
          {unread.map(({ id, text }) => (
            <article key={id} class="message unread" aria-label="Message">
              <p>{text}</p>
              <small>The run reads this before its next turn.</small>
            </article>
          ))}
          <Problem error={error?.status ? error : undefined} />
          <Needs run={run} />
        </div>
      </section>
      {!range.isAtEnd && (range.to < length || run.status === 'running') && (
        <div class="to-latest">
          <button type="button" class="button" onClick={range.latest}>
            Go to the latest
          </button>
        </div>
      )}
      {!run.root && (
        <Composer
          placeholder={story.hasEnded ? 'Continue this run' : 'Steer this run'}
          isFocused={isFocused}
          onSend={send}
        />
      )}
    </div>
  );
}

function Needs({ run }: { run: RunDetail }) {
  const path = run.unknownOutcomes ? runPath(run.id, 'unknown-outcomes') : undefined;
  const unknown = useResource<{ outcomes: UnknownOutcome[] }>(path, 10_000).data?.outcomes ?? [];
  return (
    <>
      {run.waits.map((wait) => (
        <WaitCard key={wait.id} wait={wait} isInRun />
      ))}
      {unknown.map((outcome) => (
        <UnknownCard key={outcome.id} outcome={{ ...outcome, root: run.root ?? run.id }} isInRun />
      ))}
      {run.status === 'limit_reached' && !run.root && (
        <SpentCard key={run.execution} run={{ ...run, limit: run.result?.limit }} isInRun />
      )}
    </>
  );
}
