import { canonicalJson, isJsonObject } from '../../../contracts/rules/json';
import { fingerprint } from '../../../contracts/rules/text';
import { looping } from '../../../contracts/rules/wording';
import type { Outcome } from '../../../contracts/wire/outcome';
import type { SavedGuards } from '../../../contracts/wire/state';
import { Ending } from '../../run/ending';
import type { Run } from '../../run/run';
import { readyIn, type ToolCall } from '../tool-call';
import type { Gate } from './gate';

const REPEATS = 3;
const LONGEST_CYCLE = 4;
/** Turns in a row in which the model is told to stop, before the run ends. */
const WARNINGS = 3;

/** Answers, without running it, a call that would go round a cycle once more. */
export const repetition: Gate = { before: refuseLoops, after: noteOutcomes };

function refuseLoops(run: Run, calls: ToolCall[]): void {
  const guards = countsFor(run, calls);
  const cycle = currentCycle(guards.recent);
  const ready = readyIn(calls);
  const repeated = ready.filter((call) => cycle.includes(callPrint(call)));
  for (const call of repeated) call.refuse(looping(call.tool.name));
  guards.loops = repeated.length && repeated.length === ready.length ? guards.loops + 1 : 0;
  if (guards.loops > WARNINGS) {
    const tools = [...new Set(repeated.map(({ tool }) => tool.name))].join(', ');
    throw new Ending(
      'failed',
      `The model is in a loop: it kept repeating its call to ${tools} after being told to stop. If that is polling, mark the tool repeatable.`,
    );
  }
}

/** Remembers the outcomes of the calls that passed their checks. Invalid ones belong to the budget of corrections. */
function noteOutcomes(run: Run, calls: ToolCall[]): void {
  const guards = countsFor(run, calls);
  for (const call of calls) {
    if (!call.verdict || !call.end) continue;
    if (call.tool?.policy.repeatable) {
      guards.recent = [];
      // A program that makes such a call may be repeated too.
      run.guards.forgetCalls();
    } else
      guards.recent.push({
        call: callPrint(call),
        outcome: outcomePrint(call.end.outcome, call.tool?.policy.volatile),
      });
  }
  guards.recent = guards.recent.slice(-REPEATS * LONGEST_CYCLE);
}

function countsFor(run: Run, [call]: ToolCall[]): Pick<SavedGuards, 'recent' | 'loops'> {
  return call?.turn.program?.repeats ?? run.guards.counts;
}

function callPrint({ written, input }: ToolCall): string {
  return fingerprint(canonicalJson([written.name, input]));
}

function outcomePrint(outcome: Outcome, volatile: string[] = []): string {
  if (outcome.error || !isJsonObject(outcome.result)) return fingerprint(JSON.stringify(outcome));
  const steady = Object.entries(outcome.result).filter(([name]) => !volatile.includes(name));
  return fingerprint(JSON.stringify({ ...outcome, result: steady }));
}

/** The calls of the shortest cycle that has just come round `REPEATS` times with the same outcomes. */
function currentCycle(recent: SavedGuards['recent']): string[] {
  for (let length = 1; length <= LONGEST_CYCLE && length * REPEATS <= recent.length; length++) {
    const tail = recent.slice(-length * REPEATS);
    const repeats = tail.every(
      ({ call, outcome }, i) => call === tail[i % length]?.call && outcome === tail[i % length]?.outcome,
    );
    if (repeats) return tail.slice(0, length).map(({ call }) => call);
  }
  return [];
}
