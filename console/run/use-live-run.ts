import { useEffect, useRef } from 'preact/hooks';
import { type ApiError, runPath } from '../api/request';
import type { RunDetail } from '../api/types';
import { type Resource, useResource } from '../api/use-resource';
import type { Story } from './story';
import { useStory } from './use-story';

export interface LiveRun {
  id: string;
  detail: Resource<RunDetail>;
  story: Story;
  /** Why events are not arriving. */
  error?: ApiError;
}

const SETTLE_MS = 300;

/** Calls `reload` soon after `seq` changes, and once for a burst of changes. */
export function useReloadOn(seq: number, reload: () => void): void {
  const timer = useRef(0);
  useEffect(() => {
    if (!seq) return;
    timer.current ||= window.setTimeout(() => {
      timer.current = 0;
      reload();
    }, SETTLE_MS);
  }, [seq]);
}

/** A run's events and its description, each of which tells when to read the other again. */
export function useLiveRun(id: string): LiveRun {
  const detail = useResource<RunDetail>(runPath(id), 5000);
  const { story, error } = useStory(id, { follow: true, revision: `${detail.data?.execution} ${detail.data?.status}` });
  useReloadOn(story.seq, detail.reload);
  return { id, detail, story, error };
}
