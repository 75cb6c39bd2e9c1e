import type { Message } from '../../contracts/wire/conversation';
import type { RunRecord } from '../../contracts/wire/run';
import { count } from '../../util/count';
import { Icon } from '../parts/icon';
import { runLink } from '../route';
import { Entries } from './entries';
import { Story } from './story';
import { outcomeValue, useFromTranscript } from './transcript';

const SHOWN = 20;

/** The turns that a fork took over from its source. They have no events, so they are read from the transcript. */
export function Inherited({ story, source }: { story: Story; source: string }) {
  const firstOwn = story.turns[0]?.turn ?? Number.POSITIVE_INFINITY;
  const { found } = useFromTranscript(story.id, firstOwn, (messages) => toStory(source, messages, firstOwn));
  const length = found?.entries.length ?? 0;
  return (
    <>
      {length > SHOWN && (
        <p class="note muted">The source has {count(length - SHOWN, 'earlier entry', 'earlier entries')}.</p>
      )}
      {found && <Entries story={found} from={Math.max(0, length - SHOWN)} to={length} />}
      <div class="ending">
        <a href={runLink(source)}>
          <Icon name="fork" /> Forked here from {source}
        </a>
      </div>
    </>
  );
}

function toStory(source: string, messages: Message[], firstOwn: number): Story {
  const own = messages.findIndex((message) => message.role === 'assistant' && message.turn >= firstOwn);
  const before = own < 0 ? messages : messages.slice(0, own);
  // A message after the last inherited turn is the fork's own, and has an event.
  const inherited = before.slice(0, Math.max(1, before.findLastIndex(({ role }) => role !== 'user') + 1));
  const story = new Story(source);
  for (const [index, record] of inherited.flatMap(toRecords).entries())
    story.add({ ...record, seq: index + 1, at: 0, cursor: '' });
  story.hasEnded = true;
  return story;
}

function toRecords(message: Message): RunRecord[] {
  if (message.role === 'user') return message.note ? [] : [{ type: 'message', text: message.text }];
  if (message.role === 'tool') {
    const { call, error } = message;
    const text = JSON.stringify(outcomeValue(message));
    const unrecorded = { turn: 0, tool: '', attempts: Number.NaN, ms: Number.NaN };
    return [{ type: 'outcome', call, text, error: error?.error, ...unrecorded }];
  }
  const { turn, content } = message;
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  const calls = content.filter((block) => block.type === 'call');
  return [
    { type: 'reply', turn, model: '', text },
    ...calls.map(
      ({ id, name, input }): RunRecord => ({ type: 'call', turn, call: id, tool: name, input: JSON.stringify(input) }),
    ),
  ];
}
