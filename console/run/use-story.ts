import { useEffect, useMemo, useState } from 'preact/hooks';
import { readEvents } from '../api/event-stream';
import { type ApiError, changes } from '../api/request';
import { isVisible, useStore } from '../store';
import { Story } from './story';

const AGAIN_MS = 1000;
const AFTER_ERROR_MS = 2000;

interface StoryOptions {
  /** With false, ask now and then in place of holding one of the browser's six connections. */
  follow: boolean;
  /** An ended run is read again when this changes, as it does when a follow-up revives the run. */
  revision?: string;
}

/** A run's story, which grows until the run ends. It resumes from its cursor after any break. */
export function useStory(id: string, { follow, revision }: StoryOptions): { story: Story; error?: ApiError } {
  const story = useMemo(() => new Story(id), [id]);
  const [error, setError] = useState<ApiError>();
  const [, setFrame] = useState(0);
  const visible = useStore(isVisible);
  const changed = useStore(changes);
  const wake = useMemo(() => ({ isDue: false, resume: () => {} }), []);

  useEffect(() => {
    wake.isDue = true;
    wake.resume();
  }, [revision, changed]);

  useEffect(() => {
    if (!visible) return;
    const stop = new AbortController();
    const { signal } = stop;
    let frame = 0;
    const paint = () => {
      frame ||= requestAnimationFrame((time) => {
        frame = 0;
        setFrame(time);
      });
    };
    const rest = (ms?: number) =>
      new Promise<void>((resume) => {
        wake.resume = resume;
        if (ms) setTimeout(resume, ms);
      });
    const read = async () => {
      while (!signal.aborted) {
        wake.isDue = false;
        try {
          story.dropDraft();
          for await (const events of readEvents(id, { after: story.cursor, follow, signal })) {
            for (const event of events) story.add(event);
            setError(undefined);
            paint();
          }
          if (!wake.isDue) await rest(story.hasEnded ? undefined : AGAIN_MS);
        } catch (error) {
          if (signal.aborted) return;
          setError(error as ApiError);
          await rest(AFTER_ERROR_MS);
        }
      }
    };
    void read();
    return () => {
      stop.abort();
      cancelAnimationFrame(frame);
    };
  }, [story, follow, visible]);

  return { story, error };
}
