import type { RunEvent } from '../../contracts/wire/run';
import { request, runPath } from './request';

/** A run's server-sent events, in the batches in which they arrive. `EventSource` cannot send a token. */
export async function* readEvents(
  id: string,
  { after, follow, signal }: { after?: string; follow: boolean; signal: AbortSignal },
): AsyncGenerator<RunEvent[]> {
  const headers: Record<string, string> = after ? { 'last-event-id': after } : {};
  const { body } = await request(`${runPath(id, 'events')}${follow ? '' : '?follow=false'}`, { headers, signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  yield [];
  for (let rest = ''; reader; ) {
    const { done, value } = await reader.read();
    if (done) return;
    const frames = (rest + value).split(/\r?\n\r?\n/);
    rest = frames.pop() ?? '';
    yield frames.flatMap(toEvent);
  }
}

function toEvent(frame: string): RunEvent[] {
  const lines = frame.split(/\r?\n/).flatMap((line) => (line.startsWith('data:') ? line.slice(5) : []));
  const data = lines.length ? JSON.parse(lines.join('\n')) : {};
  if (data.type) return [data];
  if (data.error) throw new Error(data.error.message);
  return [];
}
