// A scripted model that does its best to make things happen twice.
import { setTimeout as sleep } from 'node:timers/promises';
import type { MockRequest, Step } from '../../test/support/mock-api';
import { NEEDS_APPROVAL } from './approver';
import { type Dice, pick } from './dice';
import { type Call, innerCalls, programOf, STYLES, type Told } from './program';

const ONCE_TOOLS = ['unkeyed', 'keyed', 'unkeyed_reconciled', 'keyed_reconciled', 'generated_reconciled'];
/** So many runs that start together ask for one action. */
const RUNS_IN_POOL = 8;
const TURNS = { root: 3, helper: 2 };
/** The share of tasks whose calls are made from programs, and of their turns that also need an approval. */
const IN_PROGRAMS = { tasks: 0.4, approvals: 0.5 };

const usesPrograms = (dice: Dice, task: string): boolean => dice('programs', task) < IN_PROGRAMS.tasks;

/** The action that a run shares with its neighbours. */
function pooled(dice: Dice, run: number): Call {
  const pool = Math.floor(run / RUNS_IN_POOL);
  return { name: pick(['shared', 'shared_reconciled'], dice('pool', pool)), input: { id: `pool ${pool}` } };
}

/**
 * The calls of each turn. The task `sweep N` asks for each action that the first N runs share.
 * A helper's task is its caller's with an ending.
 */
export function turnsOf(dice: Dice, task: string): Call[][] {
  const [root = task, part] = task.split(' ');
  if (root === 'sweep')
    return [
      Array.from({ length: Math.floor(Number(part) / RUNS_IN_POOL) + 1 }, (_, n) => pooled(dice, n * RUNS_IN_POOL)),
    ];
  const contended = pooled(dice, Number(root.split('-')[1]));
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
      [contended],
      [contended, roll('hang') < 0.2 ? { name: 'hanging', input: { id: `${task} ${turn}h` } } : look],
      [{ ...shared, input: { id: root, memo: `${task} ${turn}` } }, look],
      part ? [shared] : [helper('x'), shared, ...(roll('two') < 0.3 ? [helper('y')] : [])],
    ];
    const asks = usesPrograms(dice, task) && roll('approval') < IN_PROGRAMS.approvals;
    return [
      ...pick(choices, roll('kind')),
      ...(asks ? [{ name: NEEDS_APPROVAL, input: { id: `${task} ${turn}p` } }] : []),
    ];
  });
}

export const answerTo = (task: string): string => `Finished ${task}.`;

/** Follows the task's turns. Each call that was cut off, or whose outcome was unknown, is made again in the next one, and once at the end. */
export async function reply(dice: Dice, { said: [task = ''], turn, results, body }: MockRequest): Promise<Step> {
  await sleep(300 * dice('think', task, turn));
  const turns = turnsOf(dice, task);
  const last: (Call & { id: string })[] = turn ? body.messages.at(-2).content : [];
  const again = last.flatMap(({ id, name, input }) => {
    const { json } = results.find((each) => each.id === id) ?? {};
    return callsToRepeat({ name, input }, json?.error ? { error: json } : { result: json });
  });
  const calls = turn > turns.length ? [] : [...again, ...(turns[turn] ?? [])];
  if (!calls.length) return { text: answerTo(task) };
  // The verdict finds a helper by its place in the reply.
  const inner = usesPrograms(dice, task) ? calls.filter(({ name }) => name !== 'helper') : [];
  const program = programOf(inner, pick(Object.values(STYLES), dice('style', task, turn)));
  return { calls: [...calls.filter((call) => !inner.includes(call)), ...(inner.length ? [program] : [])] };
}

function callsToRepeat(call: Call, told: Told): Call[] {
  const isOpen = ({ error }: Told): boolean => ['OUTCOME_UNKNOWN', 'CANCELLED'].includes(error?.error ?? '');
  if (call.input?.code === undefined) return isOpen(told) ? [call] : [];
  // A program that was cut off lists no calls. One of them may have succeeded, and only a key stops its repeat.
  const isSafe = (name: string): boolean => !isOpen(told) || !/^(unkeyed|generated)/.test(name);
  return innerCalls(call.input.code, told)
    .filter((inner) => isOpen(inner.told) && isSafe(inner.name))
    .map(({ name, input }) => ({ name, input }));
}
