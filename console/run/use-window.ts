import { useState } from 'preact/hooks';
import type { Story } from './story';

const SIZE = 60;
const STEP = 40;

/** The entries that are on the page. However long a run is, they are about `SIZE`. */
export interface EntryWindow {
  from: number;
  to: number;
  /** Whether it moves on as entries arrive. */
  isAtEnd: boolean;
  earlier(): void;
  later(): void;
  /** Keeps the entries where they are, for someone who has scrolled up to read. */
  hold(): void;
  latest(): void;
}

/** It shows the latest entries, or those around `marked`, until a person moves it. */
export function useWindow(story: Story, marked?: number): EntryWindow {
  const [moved, setMoved] = useState<{ marked?: number; start?: number }>();
  const { length } = story.entries;
  const aroundMark = (): number | undefined => {
    const index = marked ? story.entries.findIndex((entry) => entry.kind === 'turn' && entry.turn === marked) : -1;
    return index < 0 ? undefined : index - 5;
  };
  const start = moved && moved.marked === marked ? moved.start : aroundMark();
  const from = Math.max(0, Math.min(start ?? length, length - SIZE));
  const move = (start?: number) => setMoved({ marked, start });
  return {
    from,
    to: Math.min(length, from + SIZE),
    isAtEnd: start === undefined,
    earlier: () => move(from - STEP),
    later: () => move(from + STEP),
    hold: () => move(from),
    latest: () => move(),
  };
}
