import { useContext, useState } from 'preact/hooks';
import type { Message } from '../../contracts/wire/conversation';
import { formatCompact, formatDollars } from '../format';
import { Fold } from '../parts/fold';
import { Icon } from '../parts/icon';
import { Markdown } from '../parts/markdown';
import { Status } from '../parts/status';
import { Calls, RunScope } from './call-card';
import { turnTokens } from './spending';
import type { Draft, Entry, Story, Turn } from './story';
import { isClipped, useFromTranscript } from './transcript';

interface EntriesProps {
  story: Story;
  /** The range of entries to show. */
  from: number;
  to: number;
  /** The turn that the address names. */
  marked?: number;
  onFork?(turn: number): void;
}

export function Entries({ story, from, to, marked, onFork }: EntriesProps) {
  const isWriting = to === story.entries.length && to > 0 && !story.hasEnded && !story.hasOpenCalls;
  const show = (entry: Entry, key: number) => {
    switch (entry.kind) {
      case 'turn':
        return <TurnEntry key={key} turn={entry} isMarked={entry.turn === marked} onFork={onFork} />;
      case 'message':
        return <MessageEntry key={key} text={entry.text} files={entry.files} />;
      case 'note':
        return (
          <p key={key} class={`note ${entry.note.tone}`}>
            <Icon name="info" /> {entry.note.text}
          </p>
        );
      case 'end':
        return (
          <div key={key} class="ending">
            <Status status={entry.status} />
            {entry.reason && <p class="muted">{entry.reason}</p>}
          </div>
        );
    }
  };
  return (
    <>
      {story.entries.slice(from, to).map((entry, index) => show(entry, from + index))}
      {isWriting && <DraftEntry draft={story.draft} />}
    </>
  );
}

/** A text that an event may have clipped, with a button that fetches the rest. */
function useWholeText(text: string, textsOf: (message: Message) => string | undefined) {
  const [isWanted, setWanted] = useState(false);
  const { found, problem } = useFromTranscript(useContext(RunScope).id, isWanted, (messages) =>
    messages.map(textsOf).find((whole) => whole?.startsWith(text.slice(0, -1))),
  );
  const more = isClipped(text) && !found && (
    <button type="button" class="button plain" onClick={() => setWanted(true)}>
      {problem || 'Show the rest'}
    </button>
  );
  return { whole: found ?? text, more };
}

function MessageEntry({ text, files = [] }: { text: string; files?: string[] }) {
  const { whole, more } = useWholeText(text, (message) => (message.role === 'user' ? message.text : undefined));
  return (
    <article class="message" aria-label="Message">
      <p>{whole}</p>
      {more}
      {files.map((name) => (
        <span key={name} class="chip">
          {name}
        </span>
      ))}
    </article>
  );
}

function Thinking({ text, isOpen }: { text: string; isOpen?: boolean }) {
  if (!text) return null;
  return (
    <Fold class="thinking" summary="Thinking" isOpen={isOpen}>
      <p>{text}</p>
    </Fold>
  );
}

function TurnEntry({ turn, isMarked, onFork }: { turn: Turn; isMarked: boolean } & Pick<EntriesProps, 'onFork'>) {
  const { whole, more } = useWholeText(turn.text, (message) =>
    message.role === 'assistant' && message.turn === turn.turn
      ? message.content.map((block) => (block.type === 'text' ? block.text : '')).join('')
      : undefined,
  );
  const cost = typeof turn.dollars === 'number' && formatDollars(turn.dollars);
  const facts = [turn.model, turn.tokens && `${formatCompact(turnTokens(turn))} tokens`, cost];
  return (
    <article class={isMarked ? 'turn marked' : 'turn'} aria-label={`Turn ${turn.turn}`}>
      <header>
        <strong>Turn {turn.turn}</strong>
        <span>{facts.filter(Boolean).join(' · ')}</span>
        {onFork && turn.calls.every(({ end }) => end) && (
          <button
            type="button"
            class="button plain"
            aria-label={`Fork from turn ${turn.turn}`}
            onClick={() => onFork(turn.turn)}
          >
            <Icon name="fork" /> Fork
          </button>
        )}
      </header>
      <Thinking text={turn.thinking} />
      {whole && <Markdown text={whole} />}
      {more}
      <Calls calls={turn.calls} />
    </article>
  );
}

function DraftEntry({ draft: { text, thinking, calls, retry } }: { draft: Draft }) {
  return (
    <article class="turn draft" aria-label="The reply so far" aria-busy="true">
      <Thinking text={thinking} isOpen={!text} />
      {text && <Markdown text={text} />}
      {Array.from(calls, ([id, call]) => (
        <pre key={id} class="value">
          <strong>{call.tool}</strong> {call.text}
        </pre>
      ))}
      {retry && (
        <p class="call-note bad">
          Asking the model again after attempt {retry.attempt}: {retry.error}
        </p>
      )}
      <span class="typing">
        <i />
        <i />
        <i />
      </span>
    </article>
  );
}
