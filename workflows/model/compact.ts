import { jsonBytes } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import { clip, longestWithin } from '../../contracts/rules/text';
import type { Message, UserMessage } from '../../contracts/wire/conversation';
import { fileNames } from '../../contracts/wire/conversation';
import { Ending } from '../run/ending';
import type { Run } from '../run/run';
import { perform } from '../temporal/activity';
import { type Conversation, storedImageBytes } from './conversation';
import { CONTINUE } from './final-answer';
import { currentModel, withFailover } from './request';

/** Compactions in a row, each tighter than the last, before the run gives up. */
const TRIES = 3;
/** Loaded tools that stay offered across a compaction, besides those that the run began with. */
const KEPT_LOADS = 30;
/** Times the room for earlier messages. At the first try that is four characters for each token of the window. */
const UNREAD_ROOM = 16;

const START_OVER =
  'Your last reply was cut off and then discarded, so nobody has seen it. Give it again from its start.';

export function isCrowded(run: Run): boolean {
  const { contextWindow, maxTokens } = currentModel(run);
  const { tokens, paused } = run.turns;
  const threshold = Math.max(contextWindow / 2, Math.min(0.85 * contextWindow, contextWindow - maxTokens));
  return !paused && (tokens >= threshold || run.conversation.bytes > MAX.conversationBytes);
}

/** Starts a new prefix: what people said, and a summary for all the rest. `why` is the provider's complaint. */
export async function compact(run: Run, why?: string): Promise<void> {
  const { turns, guards, conversation } = run;
  const compactionsSoFar = guards.counts.compactions++;
  const reducible = conversation.messages.some((message) => message.role !== 'user' || message.note || message.files);
  if (!reducible || compactionsSoFar >= TRIES) {
    const cause = reducible ? `even after ${TRIES} compactions` : 'and holds nothing that can be summarised';
    const remedy = 'Shorten the task, the instructions or the tool list, or use a model with a larger window.';
    throw new Ending(
      'failed',
      `The prompt is too long for ${currentModel(run).id} ${cause}. ${remedy} ${why ?? ''}`.trim(),
    );
  }
  const { note, ...spent } = await withFailover(run, `Turn ${turns.count}: compact`, (prompt, options) =>
    perform('agent:compact', { ...prompt, squeeze: compactionsSoFar }, options),
  );
  run.budget.spend(spent);
  conversation.replace(
    newPrefix(
      conversation,
      note,
      currentModel(run).contextWindow / 4 ** (compactionsSoFar + 1),
      compactionsSoFar > 0,
      run.revision,
    ),
  );
  turns.noteCompaction();
  // The model has lost the outcomes that it would be accused of asking for again.
  guards.forgetCalls();
  run.journal.record({ type: 'compaction', turn: turns.count });
}

function newPrefix(
  { messages, taskIndex }: Conversation,
  note: string,
  roomBytes: number,
  isRetry: boolean,
  revision: number,
): Message[] {
  const [own, ...rest] = messages.slice(taskIndex) as [UserMessage, ...Message[]];
  const keptFiles = (message: UserMessage): UserMessage => (isRetry ? withoutFiles(message) : message);
  const task = keptFiles(taskIndex ? { ...own, task: undefined, loads: (messages[0] as UserMessage).loads } : own);
  const lastReply = rest.findLastIndex((message) => message.role === 'assistant');
  const end = rest.findLastIndex((message) => message.role !== 'user' || message.note) + 1;
  const said = rest
    .slice(0, end)
    .flatMap((message) => (message.role === 'user' && !message.note ? withoutFiles(message) : []));
  // The model has not yet seen the images of the last turn, and a summary cannot carry them.
  const unseen = rest.slice(lastReply + 1).flatMap((message): UserMessage[] => {
    if (message.role === 'assistant' || !message.images) return [];
    if (message.role === 'user') return [message];
    return [{ role: 'user', note: true, text: `Images from call ${message.call}:`, images: message.images }];
  });
  const shown = isRetry ? [] : latestWithin(unseen, MAX.imagesBytes);
  const images = unseen.map((message) =>
    shown.includes(message)
      ? message
      : { ...message, text: `${message.text} left out, for lack of room.`, images: undefined },
  );
  const loaded = rest.flatMap((message) => (message.role === 'tool' && !message.error && message.loads) || []);
  const loads = task.loads && [...new Set([...task.loads.slice(0, 100), ...loaded.slice(-KEPT_LOADS)])];
  // A summary cannot be continued word for word, so the parts of a cut answer are lost with the rest.
  const last = rest[end - 1];
  const wasCut = last?.role === 'user' && (last.text === CONTINUE || last.text.endsWith(START_OVER));
  const unread = rest.slice(end) as UserMessage[];
  const unreadRoom = UNREAD_ROOM * roomBytes;
  const longest =
    revision > 1
      ? longestWithin(
          unread.map(({ text }) => text.length),
          unreadRoom,
        )
      : unreadRoom;
  return [
    { ...task, loads },
    ...latestWithin(said, roomBytes),
    { role: 'user', note: true, text: wasCut ? `${note}\n\n${START_OVER}` : note },
    ...images,
    ...unread.map((message) => cutTo(keptFiles(message), longest)),
  ];
}

function withoutFiles(message: UserMessage): UserMessage {
  if (!message.files) return message;
  const notice = `What was attached to this message no longer fits your context: ${fileNames(message.files).join(', ')}.`;
  return { ...message, text: `${message.text}\n[${notice}]`, files: undefined };
}

/** Kept whole, a message that is too long for the model would end this run and each follow-up. */
function cutTo(message: UserMessage, chars: number): UserMessage {
  if (message.text.length <= chars) return message;
  const notice = 'The rest of this message did not fit your context. Say so in your answer.';
  return { ...message, text: `${clip(message.text, Math.floor(chars))}\n[${notice}]` };
}

function latestWithin(messages: readonly Message[], room: number): Message[] {
  let bytes = 0;
  const overflow = messages.findLastIndex((message) => {
    bytes += jsonBytes(message) + storedImageBytes(message);
    return bytes > room;
  });
  return messages.slice(overflow + 1);
}
