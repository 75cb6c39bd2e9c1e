import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components. Those that read it with `useStore` render again when it changes. */
export class Store<Value> {
  readonly #listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    setSeen(store.value);
    return store.subscribe(() => setSeen(store.value));
  }, [store]);
  return store.value;
}

/** A setting that outlives the page. Where the browser refuses storage, it lasts until a reload. */
export function savedStore(key: string): Store<string> {
  const store = new Store('');
  try {
    store.value = localStorage.getItem(key) ?? '';
    store.subscribe(() => (store.value ? localStorage.setItem(key, store.value) : localStorage.removeItem(key)));
  } catch {}
  return store;
}

/** A hidden tab asks the server nothing: a browser allows only six connections to it, over all tabs. */
export const isVisible = new Store(!document.hidden);
document.addEventListener('visibilitychange', () => isVisible.set(!document.hidden));
