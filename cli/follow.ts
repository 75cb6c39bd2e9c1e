import type { RunEvent, RunHandle, RunResult } from '../client';
import type { Session } from './session';

/** Passes on each of a run's events once, until the run ends. */
export async function follow(
  { client, readers }: Session,
  run: RunHandle,
  onEvent: (event: RunEvent) => void,
  after?: string,
): Promise<RunResult> {
  let cursor = after;
  async function read(signal?: AbortSignal): Promise<void> {
    for await (const event of run.events({ after: cursor, follow: Boolean(signal), signal })) {
      cursor = event.cursor;
      onEvent(event);
    }
  }
  // A temporary worker serves only the past. The run's own may leave as the run ends, with the last events unread.
  if (!(await run.describe()).endedAt) {
    await readers.once(run, read);
    const ended = new AbortController();
    const result = run.result().finally(() => ended.abort());
    const live = client.temporal.withAbortSignal(ended.signal, () => read(ended.signal));
    await Promise.all([result, live.catch((error: unknown) => ended.signal.aborted || Promise.reject(error))]);
  }
  return readers.once(run, () => read().then(() => run.result()));
}
