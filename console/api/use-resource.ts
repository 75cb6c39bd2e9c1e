import { useEffect, useRef, useState } from 'preact/hooks';
import { isVisible, useStore } from '../store';
import { type ApiError, changes, get } from './request';

export interface Resource<Data> {
  /** The last good answer, which an error does not take away. */
  data?: Data;
  error?: ApiError;
  reload(): void;
}

const RETRY_MS = 3000;

/**
 * Reads `path`, and again every `everyMs`, after a failure and after any change. One request is open at a time.
 * `once` is for what is costly to read, or what no change affects.
 */
export function useResource<Data>(path: string | undefined, everyMs?: number | 'once'): Resource<Data> {
  const [state, setState] = useState<{ path?: string; data?: Data; error?: ApiError }>({});
  const reload = useRef(() => {});
  const visible = useStore(isVisible);

  useEffect(() => {
    if (!path || !visible) return;
    const stop = new AbortController();
    let timer: number | undefined;
    let isReading = false;
    let isStale = false;
    const read = async (): Promise<void> => {
      isStale = isReading;
      if (isReading) return;
      isReading = true;
      clearTimeout(timer);
      const answer: { data?: Data; error?: ApiError } = await get<Data>(path, stop.signal).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (stop.signal.aborted) return;
      isReading = false;
      setState((last) => ({ path, data: last.path === path ? last.data : undefined, ...answer }));
      const pause = answer.error ? RETRY_MS : isStale ? 250 : everyMs;
      if (typeof pause === 'number') timer = window.setTimeout(read, pause);
    };
    reload.current = () => void read();
    const unsubscribe = everyMs === 'once' ? undefined : changes.subscribe(reload.current);
    void read();
    return () => {
      reload.current = () => {};
      unsubscribe?.();
      stop.abort();
      clearTimeout(timer);
    };
  }, [path, everyMs, visible]);

  return { ...(state.path === path && state), reload: () => reload.current() };
}
