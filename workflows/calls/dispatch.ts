import { previewOf } from '../../contracts/rules/record';
import { MAX } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import { cutOff, malformedArguments, notRun, unknownTool } from '../../contracts/rules/wording';
import type { ModelOutput } from '../../contracts/wire/activities';
import type { Call, ToolMessage } from '../../contracts/wire/conversation';
import type { CallError } from '../../contracts/wire/outcome';
import { pool } from '../../util/pool';
import type { Run } from '../run/run';
import { executeAll } from './execute';
import { breaker } from './gates/breaker';
import { check } from './gates/check';
import { corrections } from './gates/corrections';
import type { Gate } from './gates/gate';
import { guardrail } from './gates/guardrail';
import { repair } from './gates/repair';
import { repetition } from './gates/repetition';
import { announceEnd, recordOutcome, toolMessage } from './outcome';
import { readyIn, ToolCall, type Turn } from './tool-call';

/** What a turn's calls pass together, in this order. Those that are left then each go through `LAYERS`. */
const GATES: Gate[] = [check, repair, corrections, guardrail, breaker, repetition];

const RANKED_CALLS = 20;
const ROOT_SLOTS = 32;

/** Gives each call of a turn exactly one outcome, whatever happens on the way. */
export function answerCalls(
  run: Run,
  written: Call[],
  reply: { cut: boolean; intent: string } & Pick<ModelOutput, 'at' | 'verdicts'>,
): Promise<void> {
  const turn: Turn = {
    intent: reply.intent,
    room: Math.floor(MAX.turnBytes / Math.min(written.length, MAX.callsInTurn)),
    toolSlots: pool(run.plan.parallelCalls),
    agentSlots: pool(run.plan.parallelCalls),
    rootSlots: pool(Math.max(ROOT_SLOTS, run.plan.parallelCalls)),
    at: reply.at ?? 0,
    verdicts: reply.verdicts,
    tripped: new Set(),
    ready: [],
  };
  return dispatch(run, turn, written, (message) => run.conversation.append(message), reply.cut);
}

/** Takes calls through the gates and the layers, and hands `take` their outcomes, in order. */
export async function dispatch(
  run: Run,
  turn: Turn,
  written: Call[],
  take: (message: ToolMessage) => void,
  cut = false,
): Promise<void> {
  const calls = written.map((each, index) => new ToolCall(each, index, run.tools.get(each.name), turn));
  for (const call of calls) {
    const { id, name } = call.written;
    const preview = previewOf(call.written);
    run.journal.record({
      type: 'call',
      turn: run.turns.count,
      call: id,
      tool: clip(name, 128),
      input: preview,
      parent: turn.program?.call,
    });
    const error = screen(run, call, cut);
    if (error) call.refuse(error);
  }
  try {
    if (cut) return;
    for (const gate of GATES) if (gate.appliesTo?.(run) ?? true) await gate.before(run, calls);
    turn.ready = readyIn(calls);
    for (const call of calls) if (call.end) announceEnd(run, call);
    await executeAll(run, turn.ready);
    for (const gate of GATES.toReversed()) gate.after?.(run, calls);
  } finally {
    for (const call of calls) {
      const message = toolMessage(run, call);
      take(message);
      recordOutcome(run, call, 'outcome', message);
    }
  }
}

/** What the plan alone can say against a call. */
function screen(run: Run, { written, index, tool, turn }: ToolCall, cut: boolean): CallError | undefined {
  if (cut) return cutOff(written.name, written.malformed);
  if (index >= MAX.callsInTurn)
    return notRun(clip(written.name, 128), `One reply can make at most ${MAX.callsInTurn} calls. Make this one again.`);
  // Ranking a large catalog for each of a thousand calls would take longer than a workflow may.
  if (!tool) return unknownTool(written.name, [...run.tools.keys()].slice(0, index < RANKED_CALLS ? undefined : 25));
  if (tool.program && turn.program) return notRun(tool.name, 'A program cannot start another.');
  return written.malformed && malformedArguments(written.name, written.malformed);
}
