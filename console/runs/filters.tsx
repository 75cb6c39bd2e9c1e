import type { AgentInfo } from '../api/types';
import { useResource } from '../api/use-resource';
import { sentenceCase } from '../format';
import { Form } from '../parts/form';
import { Icon } from '../parts/icon';
import { STATUS_TONES } from '../parts/status';
import { go, runsLink } from '../route';

export type RunFilter = { agent: string; status: string; label: string[] };

export function Filters({ filter, seen }: { filter: RunFilter; seen: string[] }) {
  const deployed = useResource<{ agents: AgentInfo[] }>('agents', 'once').data?.agents.map(({ name }) => name) ?? [];
  const agents = [...new Set([...deployed, ...seen, filter.agent])].filter(Boolean).sort();
  const link = (change: Partial<RunFilter>) => runsLink({ ...filter, ...change });
  const addLabel = ({ label = '' }: Record<string, string>, form: HTMLFormElement) => {
    form.reset();
    const name = `${label.split('=')[0]}=`;
    go(link({ label: [...filter.label.filter((each) => !each.startsWith(name)), label] }));
  };
  return (
    <search class="filters">
      <nav class="segments" aria-label="Status">
        {['', ...Object.keys(STATUS_TONES)].map((status) => (
          <a key={status} href={link({ status })} aria-current={status === filter.status || undefined}>
            {sentenceCase(status || 'all')}
          </a>
        ))}
      </nav>
      <select
        aria-label="Agent"
        value={filter.agent}
        onChange={(event) => go(link({ agent: event.currentTarget.value }))}
      >
        <option value="">All agents</option>
        {agents.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <Form onSubmit={addLabel}>
        <input
          name="label"
          aria-label="Label"
          placeholder="label=value"
          title="name=value"
          pattern="[^=]+=.*"
          required
        />
      </Form>
      {filter.label.map((label) => (
        <a
          key={label}
          class="chip"
          aria-label={`Remove the filter ${label}`}
          href={link({ label: filter.label.filter((each) => each !== label) })}
        >
          {label} <Icon name="cross" />
        </a>
      ))}
    </search>
  );
}
