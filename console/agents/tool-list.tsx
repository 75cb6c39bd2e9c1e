import { useState } from 'preact/hooks';
import { count } from '../../util/count';
import type { AgentTool } from '../api/types';
import { formatMs } from '../format';
import { Fold } from '../parts/fold';
import { Value } from '../parts/value';
import { agentLink } from '../route';

const SHOWN = 50;
const EFFECTS = { read: 'reads', idempotent: 'safe to repeat', once: 'runs once' };

export function ToolList({ tools }: { tools: AgentTool[] }) {
  const [search, setSearch] = useState('');
  const words = search.trim().toLowerCase();
  const found = tools.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(words));
  return (
    <section class="card stack" aria-label="Tools">
      <header class="spread">
        <h2>Tools</h2>
        {tools.length > 10 && (
          <input
            type="search"
            aria-label="Find a tool"
            placeholder="Find a tool"
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
      </header>
      {found.length ? (
        <div class="calls">
          {found.slice(0, SHOWN).map((tool) => (
            <Tool key={tool.name} tool={tool} />
          ))}
        </div>
      ) : (
        <p class="muted">{words ? 'No tool matches.' : 'It has no tools.'}</p>
      )}
      {found.length > SHOWN && <p class="muted">Search to find the other {count(found.length - SHOWN, 'tool')}.</p>}
    </section>
  );
}

function Tool({ tool }: { tool: AgentTool }) {
  const { name, description, policy, hooks = [], delegate } = tool;
  const summary = (
    <>
      <code class="call-name">{name}</code>
      <span class="call-preview prose">{description}</span>
      {hooks.includes('needsApproval') && <span class="chip attention">approval</span>}
      <span class={policy.effect === 'once' ? 'chip busy' : 'chip'}>
        {delegate ? 'sub-agent' : EFFECTS[policy.effect]}
      </span>
    </>
  );
  return (
    <Fold class="call" summary={summary}>
      <p class="instructions">{description}</p>
      {delegate && <a href={agentLink(delegate.agent)}>See the agent {delegate.agent}</a>}
      <dl class="arguments">
        {policyRows(tool).map(([title, value]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {Object.entries({ 'Input schema': tool.inputSchema, 'Output schema': tool.outputSchema }).map(
        ([title, schema]) =>
          schema && (
            <section key={title} class="call-part">
              <h3>{title}</h3>
              <Value value={schema} />
            </section>
          ),
      )}
    </Fold>
  );
}

function policyRows({ version, policy, hooks, delegate }: AgentTool) {
  const { retry, approvalTimeout, rateLimit } = policy;
  const rows = {
    Version: version,
    Effect: policy.effect,
    Timeout: !delegate && formatMs(policy.timeout),
    Attempts: !delegate && `${retry.maximumAttempts || 'unlimited'}, first ${formatMs(retry.initialInterval)} apart`,
    'Approval deadline': approvalTimeout && formatMs(approvalTimeout),
    'Share of budget': delegate && `${Math.round(delegate.budgetShare * 100)}%`,
    Concurrency: policy.concurrency,
    'Rate limit': rateLimit && `${rateLimit} a second`,
    'Task queue': policy.taskQueue,
    Quick: policy.quick && 'yes',
    'Runs alone': policy.alone && 'yes',
    Hooks: hooks?.join(', '),
  };
  return Object.entries(rows).filter(([, value]) => value);
}
