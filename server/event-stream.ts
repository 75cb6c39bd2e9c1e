/** Proxies close a connection that is silent for about a minute. */
const KEEP_ALIVE_MS = 15_000;
/** A reader that takes nothing for this long is dropped. It can resume from its last event. */
const STALLED_MS = 30_000;

export interface ServerEvent {
  id?: string;
  data: string;
}

/** Server-sent events. The next is made only when the reader has taken the last, so a slow one costs no memory. */
export function eventStream(
  request: Request,
  produce: (signal: AbortSignal) => AsyncGenerator<ServerEvent>,
  headers: Record<string, string> = {},
): Response {
  const stop = new AbortController();
  const events = produce(stop.signal);
  let timer: NodeJS.Timeout | undefined;
  const end = (): void => {
    clearInterval(timer);
    stop.abort();
    events.return(undefined).catch(() => undefined);
  };
  request.signal.addEventListener('abort', end, { once: true });
  let readAt = Date.now();
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const comment = (): void => controller.enqueue(Buffer.from(':\n\n'));
      // So that the headers go out at once.
      comment();
      timer = setInterval(() => {
        if (controller.desiredSize) comment();
        else if (Date.now() - readAt >= STALLED_MS) {
          end();
          controller.error(new Error('The reader is too slow.'));
        }
      }, KEEP_ALIVE_MS);
    },
    async pull(controller) {
      try {
        const { done, value } = await events.next();
        readAt = Date.now();
        if (!done)
          return controller.enqueue(Buffer.from(`${value.id ? `id: ${value.id}\n` : ''}data: ${value.data}\n\n`));
        end();
        controller.close();
      } catch (error) {
        const wasStopped = stop.signal.aborted;
        end();
        // A stream that closes cleanly would be taken for a whole one.
        if (!wasStopped) controller.error(error);
      }
    },
    cancel: end,
  });
  return new Response(body, {
    headers: { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no', ...headers },
  });
}
