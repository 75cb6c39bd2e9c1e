import { token } from './api/token';
import type { ServerInfo } from './api/types';
import { Icon, Logo } from './parts/icon';
import { savedStore, useStore } from './store';

const PAGES = [
  ['runs', 'Runs'],
  ['inbox', 'Inbox'],
  ['agents', 'Agents'],
] as const;

/** Empty follows the system. */
const theme = savedStore('perdure.theme');
const applyTheme = () => document.documentElement.setAttribute('data-theme', theme.value);
theme.subscribe(applyTheme);
applyTheme();

function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (theme.value || system) === 'dark' ? 'light' : 'dark';
  theme.set(other === system ? '' : other);
}

export function Navigation({ page, waiting, info }: { page: string; waiting?: number; info?: ServerInfo }) {
  return (
    <nav class="navigation" aria-label="Main">
      <a class="brand" href="#/runs">
        <Logo /> Perdure
      </a>
      {PAGES.map(([name, title]) => (
        <a key={name} class="tab" href={`#/${name}`} aria-current={page === name ? 'page' : undefined}>
          <Icon name={name} />
          {title}
          {name === 'inbox' && !!waiting && <span class="badge">{waiting}</span>}
        </a>
      ))}
      <div class="navigation-foot">
        {info?.temporalUi && (
          <a class="tab wide-only" href={temporalLink(info)} target="_blank" rel="noreferrer">
            <Icon name="external" /> Temporal UI
          </a>
        )}
        <button type="button" class="tab" onClick={switchTheme}>
          <Icon name="theme" /> Theme
        </button>
        {useStore(token) && (
          <button type="button" class="tab" onClick={() => token.set('')}>
            <Icon name="leave" /> Sign out
          </button>
        )}
        {info && (
          <p class="identity wide-only">
            {info.user} · {info.namespace}
          </p>
        )}
      </div>
    </nav>
  );
}

export function temporalLink({ temporalUi, namespace }: ServerInfo, run?: string): string {
  return `${temporalUi}/namespaces/${encodeURIComponent(namespace)}/workflows${run ? `/${encodeURIComponent(run)}` : ''}`;
}
