// What every contestant is asked to do: fetch records one at a time, as the mock model tells it to.
export const MODEL = 'claude-sonnet-5-6';
export const API_KEY = 'dummy-key-for-the-mock';
export const INSTRUCTIONS = 'Fetch each record in turn, then say that you are done.';
export const TOOL = { name: 'fetch_record', description: 'Fetch one record by its number.' };
export const TURNS = 100;
const RESULT_BYTES = 2048;
/** A slow reply takes this long, and streams this many pieces of text before its call or answer. */
export const SLOW = { ms: 10_000, pieces: 100 };

/** The task tells the mock which run this is, how long to keep it going, and how long each reply takes. */
export const taskFor = (id, turns, replyMs = 0) => `run=${id} turns=${turns} ms=${replyMs}`;

/** Microseconds on a clock that all processes of the machine share. CPU profiles use it too. */
export const clock = () => Number(process.hrtime.bigint() / 1000n);
export const answerFor = (turns) => `Done after ${turns} turns.`;

/** Different each turn, so that nothing can be skipped as a repeat. */
export function record(number) {
  return `Record ${number}: `.padEnd(RESULT_BYTES, `field ${number} holds plain text. `);
}
