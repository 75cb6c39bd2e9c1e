/** `signal` aborts the request, and `heard` tells of a sign of life that is no event. */
type Open<Event> = (signal: AbortSignal, heard: () => void) => Promise<AsyncIterable<Event>>;

/** The events of a stream, which fails once the server has been silent for `idleMs`. */
export async function* untilSilent<Event>(
  idleMs: number,
  signal: AbortSignal,
  open: Open<Event>,
): AsyncIterable<Event> {
  const stalled = new AbortController();
  const watchdog = setTimeout(
    () => stalled.abort(new Error(`the request timed out after ${idleMs} ms of silence.`)),
    idleMs,
  );
  try {
    for await (const event of await open(AbortSignal.any([signal, stalled.signal]), () => watchdog.refresh())) {
      watchdog.refresh();
      yield event;
    }
  } catch (error) {
    throw stalled.signal.reason ?? error;
  } finally {
    clearTimeout(watchdog);
  }
  // OpenAI's SDK ends an aborted stream as if it were complete.
  signal.throwIfAborted();
  stalled.signal.throwIfAborted();
}
