import { createInterface } from 'node:readline/promises';
import { setImmediate as nextPass, setTimeout as sleep } from 'node:timers/promises';

/** Resolves to the next line that is typed. With `fits`, a source that cannot ask twice gives up on any other line. */
export type Ask = (question: string, options?: { filled?: string; fits?: RegExp }) => Promise<string>;

/** Holds a dialogue with the user. Its questions reject when the signal is aborted or the input ends. */
export type Dialogue = (withdrawn: AbortSignal, talk: (ask: Ask) => Promise<void>) => Promise<void>;

const QUIET_MS = 200;

export const hasTerminal = (): boolean => process.stdin.isTTY && process.stderr.isTTY && process.stdin.readable;

/** A dialogue about a call, which only what is typed from now on can decide. */
export const decisionAtTerminal: Dialogue = async (withdrawn, talk) => {
  await discardTyped();
  await atTerminal(withdrawn, talk);
};

/** What was typed before a call was shown must not decide it. Reads until the keyboard has been still for a moment. */
async function discardTyped(): Promise<void> {
  let typed: boolean;
  const discard = (keys: Buffer): void => {
    typed = true;
    if (keys.includes('\x03')) process.kill(process.pid, 'SIGINT');
  };
  // Only in raw mode does the terminal hand over a line that is not finished.
  process.stdin.setRawMode(true).on('data', discard).resume();
  do {
    typed = false;
    await sleep(QUIET_MS);
    // In a busy process the timer can fire before input is polled.
    await nextPass();
  } while (typed);
  process.stdin.off('data', discard);
}

export async function atTerminal(
  withdrawn: AbortSignal,
  talk: (ask: Ask) => Promise<void>,
  history?: string[],
): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, history });
  const closed = new AbortController();
  // While it reads a line, Ctrl-C is only a key.
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  terminal.on('close', () => closed.abort(new Error('the input was closed.')));
  const signal = AbortSignal.any([withdrawn, closed.signal]);
  const ask: Ask = async (question, { filled } = {}) => {
    const answer = terminal.question(question, { signal });
    if (filled) terminal.write(filled);
    return (await answer.catch((error: unknown) => Promise.reject(signal.reason ?? error))).trim();
  };
  await talk(ask).finally(() => terminal.close());
}
