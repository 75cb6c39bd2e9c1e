// Addresses are in the fragment, as in #/runs/ID?turn=3, so the server needs no route for a page.
import { useEffect } from 'preact/hooks';
import { Store, useStore } from './store';

export type Query = Record<string, string | number | string[] | undefined>;

export const address = new Store(location.hash);
addEventListener('hashchange', () => address.set(location.hash));

export function useRoute(): { page: string; id?: string; query: URLSearchParams } {
  const [, path = '', search] = /^#?\/?([^?]*)\??(.*)$/.exec(useStore(address)) ?? [];
  const [page, ...rest] = path.split('/');
  return { page: page || 'runs', id: decode(rest.join('/')) || undefined, query: new URLSearchParams(search) };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** With its `?`, or empty. */
export function toSearch(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values = []]) =>
    [values].flat().flatMap((value) => (value === '' ? [] : [[name, String(value)]])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : '';
}

export const runsLink = (query?: Query): string => `#/runs${toSearch(query)}`;
export const runLink = (id: string, query?: Query): string => `#/runs/${encodeURIComponent(id)}${toSearch(query)}`;
export const agentLink = (name: string, query?: Query): string =>
  `#/agents/${encodeURIComponent(name)}${toSearch(query)}`;

export function go(link: string): void {
  location.hash = link;
  address.set(location.hash);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Perdure`;
  }, [title]);
}
