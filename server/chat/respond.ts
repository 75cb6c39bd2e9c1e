import { setTimeout as sleep } from 'node:timers/promises';
import type { RunHandle, RunInfo } from '../../client';
import type { RunStatus } from '../../contracts/wire/run';
import type { OpenWait } from '../../contracts/wire/wait';
import { eventStream, type ServerEvent } from '../event-stream';
import type { Services } from '../route';
import { type Chunk, ChunkWriter } from './chunks';

export interface ChatStream {
  run: RunHandle;
  /** The cursor of the user's message. */
  after: string;
  messageId: string;
  /** For a message that the browser already has in part: the waits that it has just ended. What came before is not sent. */
  ended?: string[];
}

/** How long the rest of a turn gets to say something, before the server looks whether only people are waited for. */
const QUIET_MS = 300;
const FINISH_REASONS: Partial<Record<RunStatus, string>> = { completed: 'stop', truncated: 'length' };

/** Streams the assistant's message until the run ends, or until it waits for nothing but a person. */
export function respond({ request, access }: Services, stream: ChatStream): Response {
  async function* events(signal: AbortSignal): AsyncGenerator<ServerEvent> {
    for await (const chunk of chunks(stream, new ChunkWriter(stream.run, access.approves), signal))
      yield { data: JSON.stringify(chunk) };
    yield { data: '[DONE]' };
  }
  return eventStream(request, events, { 'x-vercel-ai-ui-message-stream': 'v1' });
}

async function* chunks(
  { run, after, messageId, ended = [] }: ChatStream,
  writer: ChunkWriter,
  signal: AbortSignal,
): AsyncGenerator<Chunk> {
  const unseen = new Set(ended);
  const events = run.events({ after, signal });
  let cursor = after;
  yield { type: 'start', messageId };
  for (;;) {
    const reading = events.next();
    // The stream may end first, which aborts this read.
    reading.catch(() => undefined);
    while ([...writer.open.values()].some(Boolean) && !(await Promise.race([reading, sleep(QUIET_MS)])))
      if ((await waitsForPeople(run, writer)) && (await isLast(run, cursor))) {
        yield* writer.close();
        return yield { type: 'finish', finishReason: 'tool-calls' };
      }
    const { done, value: event } = await reading;
    if (done) return;
    cursor = event.cursor;
    const isMuted = unseen.size > 0;
    for await (const chunk of writer.write(event)) if (!isMuted) yield chunk;
    if (event.type === 'approval' || event.type === 'wait') unseen.delete(event.id);
    if (event.type !== 'end' || isMuted) continue;
    yield* writer.close();
    if (event.status === 'cancelled') return yield { type: 'abort' };
    const finishReason = FINISH_REASONS[event.status];
    // A failure's reason is for whoever runs the agent, and may name its providers.
    const errorText = event.status === 'failed' ? 'The agent failed. Send a message to try again.' : event.reason;
    return yield finishReason ? { type: 'finish', finishReason } : { type: 'error', errorText };
  }
}

/** Whether the waits that the message shows are still open, and no tool or model is at work beside them. */
async function waitsForPeople(run: RunHandle, writer: ChunkWriter): Promise<boolean> {
  const [waits, { waitingOn = [] }] = await Promise.all([run.waits(), run.describe()]).catch(
    () => [[], {}] as [OpenWait[], Partial<RunInfo>],
  );
  const shown = new Set([...writer.open.values()].filter(Boolean));
  const pending = waits.filter(({ kind }) => writer.asks(kind));
  const isInStep = pending.length === shown.size && pending.every(({ id }) => shown.has(id));
  return isInStep && !waitingOn.some(({ kind }) => kind === 'tool' || kind === 'model' || kind === 'key');
}

/** A tool may have ended just now. The client sends no decision while a call beside it has no outcome. */
async function isLast(run: RunHandle, after: string): Promise<boolean> {
  const later = run.events({ after, follow: false });
  return later.next().then(
    ({ done }) => Boolean(done),
    () => false,
  );
}
