// A scripted model that does its best to make things happen twice.
import { setTimeout as sleep } from 'node:timers/promises';
import type { MockRequest, Step } from '../../test/support/mock-api';
import { type Dice, pick } from './dice';

type Call = { name: string; input: { id?: string; memo?: string; task?: string } };

const ONCE_TOOLS = ['unkeyed', 'keyed', 'unkeyed_reconciled', 'keyed_reconciled'];
const TURNS = { root: 3, helper: 2 };

/** The calls of each turn. A helper's task is its caller's with an ending. */
export function turnsOf(dice: Dice, task: string): Call[][] {
  const [root = task, part] = task.split(' ');
  // The root and its helpers all ask for this one.
  const shared: Call = { name: pick(['keyed', 'keyed_reconciled'], dice('shared', root)), input: { id: root } };
  return Array.from({ length: part ? TURNS.helper : TURNS.root }, (_, turn) => {
    const roll = (what: string): number => dice(what, task, turn);
    const act = (suffix: string): Call => ({
      name: pick(ONCE_TOOLS, roll(suffix)),
      input: { id: `${task} ${turn}${suffix}` },
    });
    const helper = (suffix: string): Call => ({ name: 'helper', input: { task: `${root} ${turn}${suffix}` } });
    const look: Call = { name: 'look', input: { id: `${task} ${turn}` } };
    const choices = [
      [act('a')],
      [act('a'), look],
      [act('a'), act('b')],
      [shared, act('a')],
      [shared, shared],
      [{ ...shared, input: { id: root, memo: `${task} ${turn}` } }, look],
      part ? [shared] : [helper('x'), shared, ...(roll('two') < 0.3 ? [helper('y')] : [])],
    ];
    return pick(choices, roll('kind'));
  });
}

export const answerTo = (task: string): string => `Finished ${task}.`;

/** Follows the task's turns. Each call whose outcome was unknown is made again in the next one, and once at the end. */
export async function reply(dice: Dice, { said: [task = ''], turn, results, body }: MockRequest): Promise<Step> {
  await sleep(300 * dice('think', task, turn));
  const turns = turnsOf(dice, task);
  const unknown = new Set(results.filter(({ json }) => json?.error === 'OUTCOME_UNKNOWN').map(({ id }) => id));
  const last: (Call & { id: string })[] = turn ? body.messages.at(-2).content : [];
  const again = last.filter(({ id }) => unknown.has(id)).map(({ name, input }) => ({ name, input }));
  const calls = turn > turns.length ? [] : [...again, ...(turns[turn] ?? [])];
  return calls.length ? { calls } : { text: answerTo(task) };
}
