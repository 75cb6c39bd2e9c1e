import type { Attempted } from '../../../contracts/rules/attempts';
import { jsonBytes } from '../../../contracts/rules/json';
import { previewOf } from '../../../contracts/rules/record';
import { HISTORY, MAX, PROGRAM } from '../../../contracts/rules/sizes';
import { clip } from '../../../contracts/rules/text';
import { programFailed } from '../../../contracts/rules/wording';
import type { Call } from '../../../contracts/wire/conversation';
import type { Outcome } from '../../../contracts/wire/outcome';
import type { ProgramEntry, ProgramFault, ProgramStep } from '../../../contracts/wire/program';
import { Ending } from '../../run/ending';
import type { Run } from '../../run/run';
import { performOnSomeWorker, readFailure } from '../../temporal/activity';
import { historyExceeds } from '../../temporal/history';
import { dispatch } from '../dispatch';
import { resultScope } from '../result-scope';
import type { ReadyCall, Turn } from '../tool-call';

/** New entries up to this size go to the sandbox's activity as its argument. */
const FRESH_BYTES = 32 * 1024;
const NO_ROOM = "The results of this turn's calls are too large. Ask for less, or go on in another turn.";

/** Runs a program in steps. Between them, its calls pass the same gates and layers as the model's own. */
export function runProgram(run: Run, call: ReadyCall): Promise<Attempted> {
  const program = new Program(run, call);
  run.programs.set(call.idempotencyKey, program.log);
  // Its calls need the slots.
  return call.turn.toolSlots
    .aside(() => program.finish())
    .then((outcome) => ({ outcome, attempts: 1 }))
    .finally(() => run.programs.delete(call.idempotencyKey));
}

class Program {
  readonly log: ProgramEntry[];
  private readonly effects: Parameters<typeof programFailed>[2] = [];
  private readonly repeats = { recent: [], loops: 0 };
  private resultBytes = 0;

  constructor(
    private readonly run: Run,
    private readonly call: ReadyCall,
  ) {
    this.log = [{ code: String(call.input.code), at: Date.now() }];
  }

  async finish(): Promise<Outcome> {
    const failed = (fault: ProgramFault): Outcome => ({
      error: programFailed(this.run.cancelled ? 'CANCELLED' : 'EXECUTION_FAILED', fault, this.effects),
    });
    // Even its first step may add a megabyte.
    if (historyExceeds(HISTORY.crowded)) return failed({ message: NO_ROOM });
    try {
      for (let known = 0; ; ) {
        const step = await this.step(known);
        known = this.log.length;
        if ('outcome' in step) return step.outcome;
        if ('fault' in step) return failed(step.fault);
        const limit = this.limitReached(step.calls.length);
        if (limit) return failed({ message: limit, line: step.line });
        await this.makeCalls(step.calls, step.at);
      }
    } catch (error) {
      // A gate that would end the run ends only the program, since the turn's other calls may be at work.
      return failed({ message: error instanceof Ending ? (error.reason ?? '') : readFailure(error).message });
    }
  }

  private step(known: number): Promise<ProgramStep> {
    const { run, call, log } = this;
    const fresh = log.slice(known);
    const input = {
      ...resultScope(run, call),
      idempotencyKey: call.idempotencyKey,
      length: log.length,
      fresh: jsonBytes(fresh) <= FRESH_BYTES ? fresh : undefined,
    };
    const options = {
      summary: `Turn ${run.turns.count}: program`,
      startToCloseTimeout: 600_000,
      retry: { initialInterval: 100, maximumAttempts: 10 },
    };
    return performOnSomeWorker('agent:program', input, options, run.plan.unavailableAfter);
  }

  private limitReached(more: number): string | undefined {
    const { toolCalls = more, time = 1 } = this.run.budget.remaining();
    if (this.log.length - 1 + more > PROGRAM.calls)
      return `A program can make at most ${PROGRAM.calls} calls. Split the work.`;
    if (this.resultBytes > PROGRAM.resultBytes || historyExceeds(HISTORY.crowded)) return NO_ROOM;
    if (more > toolCalls || time <= 0) return `The run has reached its limit on ${time > 0 ? 'tool calls' : 'time'}.`;
    return undefined;
  }

  private async makeCalls(given: Call[], at: number): Promise<void> {
    const { run, call, log } = this;
    const made = log.length - 1;
    const calls = given.map((each, index) => ({ ...each, id: `${call.written.id}.${made + index + 1}` }));
    const turn: Turn = {
      ...call.turn,
      room: Math.floor(call.turn.room / calls.length),
      at,
      verdicts: undefined,
      program: { call: call.written.id, offset: MAX.callsInTurn * (call.index + 1) + made, repeats: this.repeats },
      ready: [],
    };
    let index = 0;
    await dispatch(run, turn, calls, (message) => {
      const inner = calls[index++] as Call;
      const { role: _role, call: _id, images: _images, ...outcome } = message;
      const isRead = run.tools.get(inner.name)?.policy.effect === 'read';
      const effect = outcome.error?.effect ?? (isRead ? 'none' : 'applied');
      const input = outcome.changed ? JSON.stringify(outcome.changed.arguments) : previewOf(inner);
      if (effect !== 'none') this.effects.push({ tool: inner.name, input: clip(input, 200), effect });
      this.resultBytes += jsonBytes(outcome);
      log.push({
        tool: inner.name,
        outcome: outcome as Outcome,
        at: Date.now(),
        last: index === calls.length || undefined,
      });
    });
  }
}
