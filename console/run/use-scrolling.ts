import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Story } from './story';
import type { EntryWindow } from './use-window';

const NEAR_END_PX = 60;

/** Keeps a conversation at its end until a person scrolls away, and at the marked turn if there is one. */
export function useScrolling(story: Story, range: EntryWindow, marked?: number) {
  const ref = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  const anchor = useRef<{ element: Element; top: number }>(undefined);
  const hasMark = marked !== undefined && (story.turns.at(-1)?.turn ?? 0) >= marked;

  useLayoutEffect(() => {
    const scroller = ref.current;
    if (!range.isAtEnd || !scroller?.firstElementChild) return;
    const toEnd = () => scroller.scrollTo(0, scroller.scrollHeight);
    const growth = new ResizeObserver(toEnd);
    for (const element of [scroller, scroller.firstElementChild]) growth.observe(element);
    toEnd();
    return () => growth.disconnect();
  }, [range.isAtEnd]);

  useLayoutEffect(() => {
    if (!hasMark || !ref.current) return;
    ref.current.querySelector('.marked')?.scrollIntoView({ block: 'start' });
    // This scroll is not a person's, and must not be taken for a return to the end.
    lastTop.current = ref.current.scrollTop;
  }, [marked, hasMark]);

  useLayoutEffect(() => {
    const { element, top = 0 } = anchor.current ?? {};
    anchor.current = undefined;
    if (element?.isConnected) ref.current?.scrollBy(0, element.getBoundingClientRect().top - top);
  }, [range.from]);

  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: { currentTarget: HTMLElement }) => {
    const isNearEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    if (range.isAtEnd && !isNearEnd && scrollTop < lastTop.current) range.hold();
    if (!range.isAtEnd && isNearEnd && scrollTop > lastTop.current && range.to === story.entries.length) range.latest();
    lastTop.current = scrollTop;
  };

  // Opening a call must not scroll it out of sight.
  const onClickCapture = ({ target }: Event) => {
    if ((target as Element).closest('.turn:not(.draft) .fold-summary')) range.hold();
  };

  /** Moves the window while the entry at `index` stays where it is on the screen. */
  const keepingPlace = (index: number, move: () => void) => {
    const element = [...(ref.current?.querySelectorAll('.thread-content > :is(.turn, .message)') ?? [])].at(index);
    anchor.current = element && { element, top: element.getBoundingClientRect().top };
    move();
  };

  return { thread: { ref, onScroll, onClickCapture }, keepingPlace };
}
