import type { Attempted } from '../../contracts/rules/attempts';
import { canonicalJson, type JsonObject } from '../../contracts/rules/json';
import { fingerprint } from '../../contracts/rules/text';
import type { ModelOutput, Verdict } from '../../contracts/wire/activities';
import type { Call } from '../../contracts/wire/conversation';
import type { CallError, EffectState, Outcome } from '../../contracts/wire/outcome';
import type { PlannedTool } from '../../contracts/wire/plan';
import type { SavedGuards } from '../../contracts/wire/state';
import type { Pool } from '../../util/pool';

export type Runnable = Extract<Verdict, { kind: 'runnable' }>;

/** What the calls of one reply share. */
export interface Turn {
  /** What the model said beside its calls. */
  readonly intent: string;
  /** What each call's outcome may add to history. */
  readonly room: number;
  readonly toolSlots: Pool;
  /** Apart from the tools: a sub-agent may need a key that a call holds while it waits for a slot. */
  readonly agentSlots: Pool;
  /** In a sub-agent: the calls that are in touch with the root at one time. */
  readonly rootSlots: Pool;
  /** When the calls were made, in epoch milliseconds. */
  readonly at: number;
  /** Those that came with the reply, by index. */
  readonly verdicts?: ModelOutput['verdicts'];
  /** The tools whose breakers have opened during this turn. */
  readonly tripped: Set<string>;
  /**
   * Set for the calls of a program: the id of its own call, and the place of the first among all calls of the turn.
   * Their repetitions are counted apart, or they would hide that the model repeats the program.
   */
  readonly program?: { call: string; offset: number; repeats: Pick<SavedGuards, 'recent' | 'loops'> };
  /** The calls that passed the gates. */
  ready: ReadyCall[];
}

/** One of the model's calls, on its way to its outcome. */
export class ToolCall {
  /** The raw arguments: the model's, unless they were `changed`. */
  input: JsonObject;
  changed: Outcome['changed'];
  /** Set while the call has passed its check and no gate has refused it. */
  verdict: Runnable | undefined;
  /** What was wrong with the call as the model wrote it. */
  invalid: CallError | undefined;
  /** Set once the call has its outcome. */
  end: Attempted | undefined;
  /** How long the tool took. */
  ms = 0;

  /** How often its tool has asked to wait, and how long that took. */
  waits = 0;
  waitedMs = 0;
  idempotencyKey = '';
  /** The schemas under which a person has approved it. */
  readonly approved: string[] = [];
  /** The attempts made before it was sent back for approval, and what they may have done. */
  earlier: { attempts: number; effect: EffectState } = { attempts: 0, effect: 'none' };

  constructor(
    /** As the model wrote it. */
    readonly written: Call,
    /** Its place in the turn. */
    readonly index: number,
    public tool: PlannedTool | undefined,
    readonly turn: Turn,
  ) {
    this.input = written.input;
  }

  /** Of the model's own words, which it may repeat although a repair or an edit would come out differently. */
  get fingerprint(): string {
    return fingerprintOf(this.written);
  }

  /** Tells it from every other call of its turn, a program's included. */
  get place(): number {
    return (this.turn.program?.offset ?? 0) + this.index;
  }

  /** Whether it has passed its check and has no outcome yet. */
  isReady(): this is ReadyCall {
    return !this.end && this.verdict !== undefined;
  }

  accept(verdict: Runnable): void {
    this.verdict = verdict;
    this.end = undefined;
    if (!verdict.stricter || !this.tool) return;
    const { policy, hooks } = verdict.stricter;
    this.tool = { ...this.tool, hooks, policy: { ...policy, taskQueue: this.tool.policy.taskQueue } };
  }

  refuse(error: CallError): void {
    this.verdict = undefined;
    this.end = refusal(error);
  }

  rewrite(input: JsonObject, by: 'repair' | 'approver'): void {
    this.input = input;
    this.changed = { by, arguments: input };
  }

  finish(end: Attempted): void {
    this.end = end;
  }
}

export function fingerprintOf({ name, malformed, input }: Call): string {
  return fingerprint(canonicalJson([name, malformed?.raw ?? input]));
}

export type ReadyCall = ToolCall & { tool: PlannedTool; verdict: Runnable };

export const readyIn = (calls: ToolCall[]): ReadyCall[] => calls.filter((call) => call.isReady());

/** The end of a call that is answered without running. */
export function refusal(error: CallError): Attempted {
  return { outcome: { error }, attempts: 0 };
}

export function isInvalid(error: CallError | undefined): error is CallError {
  return ['UNKNOWN_TOOL', 'MALFORMED_ARGUMENTS', 'VALIDATION_FAILED'].includes(error?.error ?? '');
}

/** Half the time after which Temporal gives a dead worker's task to another. */
const FRESH_MS = 5000;

/** Whether the calls are so recent that no worker can have died of running users' code for them in a local activity. */
export const isFresh = (turn: Turn | undefined): boolean => Date.now() - (turn?.at ?? 0) < FRESH_MS;
