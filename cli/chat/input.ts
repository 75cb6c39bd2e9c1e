import { createInterface } from 'node:readline';
import { note } from '../output';
import { type Ask, atTerminal, type Dialogue, decisionAtTerminal, hasTerminal } from '../terminal';

/** Where a chat's messages and decisions come from. */
export interface ChatInput {
  /** The next message, or `undefined` at the end of the input. */
  next(): Promise<string | undefined>;
  dialogue: Dialogue;
  /** Resolves when a run waits for a person, and this input can never answer. */
  stuck: Promise<void>;
}

type Source = Omit<ChatInput, 'stuck'>;

export function chatInput(): ChatInput {
  const { next, dialogue } = hasTerminal() ? typedInput() : pipedInput();
  let giveUp = (): void => {};
  const stuck = new Promise<void>((resolve) => {
    giveUp = resolve;
  });
  const orGiveUp =
    (ask: Ask, withdrawn: AbortSignal): Ask =>
    (question, options) =>
      ask(question, options).catch((error: unknown) => {
        // After the caller has told the user how else to answer.
        if (!withdrawn.aborted) setImmediate(giveUp);
        throw error;
      });
  return { next, stuck, dialogue: (withdrawn, talk) => dialogue(withdrawn, (ask) => talk(orGiveUp(ask, withdrawn))) };
}

function typedInput(): Source {
  const history: string[] = [];
  return {
    async next() {
      let line: string | undefined;
      const read = async (ask: Ask): Promise<void> => {
        line = await ask('> ');
      };
      // It rejects at Ctrl-D.
      await atTerminal(new AbortController().signal, read, history).catch(() => note(''));
      return line;
    },
    dialogue: decisionAtTerminal,
  };
}

/** One line is one message, or the reply to the question before it. */
function pipedInput(): Source {
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity })[Symbol.asyncIterator]();
  // A question that is withdrawn leaves its line for the next reader.
  let ahead = lines.next();
  const take = (line: string): string => {
    ahead = lines.next();
    return line.trim();
  };
  return {
    async next() {
      const { done, value } = await ahead;
      return done ? undefined : take(value);
    },
    dialogue: (withdrawn, talk) =>
      talk(async (question, { fits } = {}) => {
        note(question);
        const aborted = new Promise<never>((_, reject) => withdrawn.addEventListener('abort', reject));
        const { done, value } = await Promise.race([ahead, aborted]);
        if (!done && (fits?.test(value.trim()) ?? true)) return take(value);
        throw new Error(done ? 'the input has ended.' : 'the next line of the input is no decision.');
      }),
  };
}
