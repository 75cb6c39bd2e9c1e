// Events clip long texts. The transcript has them whole, until a compaction.

import { useEffect, useState } from 'preact/hooks';
import { PREVIEW_CHARS } from '../../contracts/rules/record';
import type { Message, ToolMessage } from '../../contracts/wire/conversation';
import { get, runPath } from '../api/request';

export const isClipped = (text: string | undefined): boolean =>
  !!text && text.length >= PREVIEW_CHARS - 1 && text.endsWith('…');

/** The value that the text of an `outcome` event holds before it is clipped. */
export function outcomeValue(outcome: ToolMessage): unknown {
  const { changed } = outcome;
  const notice = changed && {
    [changed.by === 'repair' ? 'repaired_arguments' : 'edited_arguments']: changed.arguments,
  };
  if (outcome.error) return { ...outcome.error, ...notice };
  return notice ? { ...notice, result: outcome.result } : outcome.result;
}

/** Only the latest is kept, since a transcript can be megabytes. */
let kept: { run: string; messages: Promise<Message[]> } | undefined;

async function findIn<Found>(run: string, find: (messages: Message[]) => Found | undefined) {
  const before = kept;
  const known = before?.run === run ? find(await before.messages.catch(() => [])) : undefined;
  if (known !== undefined) return known;
  if (kept === before || kept?.run !== run)
    kept = { run, messages: get<{ messages: Message[] }>(runPath(run, 'transcript')).then(({ messages }) => messages) };
  return find(await kept.messages);
}

/** What `find` picks from the run's transcript. Nothing is read while `key` is false, and it is read again for a new key. */
export function useFromTranscript<Found>(
  run: string,
  key: unknown,
  find: (messages: Message[]) => Found | undefined,
): { found?: Found; problem?: string } {
  const [state, setState] = useState<{ key?: unknown; found?: Found; problem?: string }>({});
  useEffect(() => {
    if (!key) return;
    findIn(run, find).then(
      (found) => setState({ key, found, problem: found === undefined ? 'The transcript does not hold the rest.' : '' }),
      ({ message }) => setState({ key, problem: `The rest could not be read. ${message}` }),
    );
  }, [run, key]);
  return state.key === key ? state : {};
}
