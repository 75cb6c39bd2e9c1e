import type { RunEvent, RunHandle, RunResult } from '../client';
import { hasLoaded, type Session } from './session';

/** Passes on each of a run's events once, until the run ends. */
export async function follow(
  { readers }: Session,
  run: RunHandle,
  onEvent: (event: RunEvent) => void,
  after?: string,
): Promise<RunResult> {
  let cursor = after;
  /** Reads up to the present, or with `until` goes on until then. */
  async function read(until?: AbortSignal): Promise<void> {
    for await (const event of run.events({ after: cursor, follow: Boolean(until), signal: until })) {
      if (until?.aborted) return;
      cursor = event.cursor;
      onEvent(event);
    }
  }
  // A temporary worker serves only the past. The run's own may leave as the run ends, with the last events unread.
  if (!(await run.describe()).endedAt) {
    await readers.once(run, async () => (await hasLoaded(run)) && read());
    const ended = new AbortController();
    await Promise.race([run.result({ signal: ended.signal }), read(ended.signal)]).finally(() => ended.abort());
  }
  await readers.read(run, read);
  return run.result();
}
