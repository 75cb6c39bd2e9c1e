import { count } from '../../util/count';
import type { AgentInfo, ToolStats } from '../api/types';
import { useResource } from '../api/use-resource';
import { Empty, Loaded } from '../parts/states';
import { agentLink, runsLink, toSearch, useTitle } from '../route';
import { ChatBox } from './chat-box';
import { ToolChart } from './tool-chart';
import { ToolList } from './tool-list';

export function AgentsPage({ name, query }: { name?: string; query: URLSearchParams }) {
  useTitle(name ?? 'Agents');
  const list = useResource<{ agents: AgentInfo[] }>('agents', 'once');
  const agents = list.data?.agents ?? [];
  const agent = name ? agents.find((each) => each.name === name) : agents[0];
  return (
    <div class="page">
      <header class="page-head">
        <h1>Agents</h1>
      </header>
      {agents.length > 0 && (
        <nav class="segments" aria-label="Agents">
          {agents.map((each) => (
            <a key={each.name} href={agentLink(each.name)} aria-current={each === agent || undefined}>
              {each.name}
            </a>
          ))}
        </nav>
      )}
      <Loaded from={list}>
        {() =>
          agent ? (
            <Agent key={agent.name} agent={agent} chat={query.get('chat') ?? undefined} />
          ) : (
            <Empty icon="agents" title={name ? `This server has no agent named ${name}` : 'This server has no agents'}>
              It shows the agents of the config that it was started with.
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

function Agent({ agent, chat }: { agent: AgentInfo; chat?: string }) {
  const { name, description, model, instructions, computed, tools } = agent;
  const stats = useResource<{ runs: number; tools: ToolStats[] }>(`stats${toSearch({ agent: name })}`, 'once');
  return (
    <div class="agent">
      <div class="stack">
        <section class="card stack" aria-label="Instructions">
          <header>
            <h2 class="agent-name">{name}</h2>
            <div class="facts">
              {model && <code>{model}</code>}
              {tools && <span>{count(tools.length, 'tool')}</span>}
              <a href={runsLink({ agent: name })}>Its runs</a>
            </div>
          </header>
          {description && <p>{description}</p>}
          {computed && <p class="muted">Its instructions are computed for each run, from the run's context.</p>}
          {instructions && <p class="instructions">{instructions}</p>}
          {tools && !instructions && !computed && <p class="muted">It has no instructions.</p>}
        </section>
        <section class="card stack" aria-label="How calls went">
          <header class="spread">
            <h2>How calls went</h2>
            {stats.data && <small class="muted">in {count(stats.data.runs, 'recent run')}</small>}
          </header>
          <Loaded from={stats}>
            {({ tools }) => <ToolChart stats={tools.filter((tool) => tool.agent === name)} />}
          </Loaded>
        </section>
        {tools && <ToolList tools={tools} />}
      </div>
      <ChatBox agent={name} run={chat} />
    </div>
  );
}
