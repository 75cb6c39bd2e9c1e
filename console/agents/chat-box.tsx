import { useState } from 'preact/hooks';
import { post } from '../api/request';
import { readJson } from '../inbox/need';
import { Fold } from '../parts/fold';
import { Empty, Loaded } from '../parts/states';
import { agentLink, go, runLink } from '../route';
import { Composer } from '../run/composer';
import { Conversation } from '../run/conversation';
import { useLiveRun } from '../run/use-live-run';
import { useWindow } from '../run/use-window';

/** A conversation with an agent. It is an ordinary run, whose id is in the address. */
export function ChatBox({ agent, run }: { agent: string; run?: string }) {
  const [context, setContext] = useState('');
  const start = async (task: string, id: string) => {
    const given = context.trim() ? readJson('The context', context) : undefined;
    const started = await post<{ id: string }>('runs', { agent, task, id: `chat-${id}`, context: given });
    go(agentLink(agent, { chat: started.id }));
  };
  return (
    <section class="chat card" aria-label="Chat">
      <header class="spread">
        <h2>Chat</h2>
        {run && (
          <div class="facts">
            <a href={runLink(run)}>Open the run</a>
            <a href={agentLink(agent)}>New chat</a>
          </div>
        )}
      </header>
      {run ? (
        <Chat key={run} id={run} />
      ) : (
        <div class="conversation">
          <Empty icon="chat" title={`Try ${agent}`}>
            Your message starts a real run, with the agent's real tools.
          </Empty>
          <Fold class="chat-context" summary={context.trim() ? 'Context (set)' : 'Context'}>
            <textarea
              class="code"
              aria-label="Context"
              placeholder='JSON for the tools, such as {"tenant": "north"}'
              value={context}
              onInput={(event) => setContext(event.currentTarget.value)}
            />
          </Fold>
          <Composer placeholder={`Message ${agent}`} onSend={start} />
        </div>
      )}
    </section>
  );
}

function Chat({ id }: { id: string }) {
  const live = useLiveRun(id);
  const range = useWindow(live.story);
  return <Loaded from={live.detail}>{(run) => <Conversation live={live} run={run} range={range} isFocused />}</Loaded>;
}
