import type { Verdict } from '../contracts/activities';
import type { Attempted } from '../contracts/attempts';
import type { Call } from '../contracts/conversation';
import type { JsonObject } from '../contracts/json';
import type { CallError, Outcome } from '../contracts/outcome';
import type { PlannedTool } from '../contracts/plan';

export type Runnable = Extract<Verdict, { kind: 'runnable' }>;

/** A call on its way to its outcome. */
export interface Step {
  readonly call: Call;
  /** Its place in the turn. */
  readonly index: number;
  /** What its outcome may add to history. */
  readonly room: number;
  /** The raw arguments: the model's, unless they were `changed`. */
  input: JsonObject;
  changed?: Outcome['changed'];
  tool?: PlannedTool;
  verdict?: Runnable;
  /** What was wrong with the call as the model wrote it. */
  invalid?: CallError;
  /** Set once the call has its outcome. */
  end?: Attempted;
  /** How long the tool took. */
  ms?: number;
}

/** A call that passed its check. */
export type ReadyStep = Step & { tool: PlannedTool; verdict: Runnable };

export function isReady(step: Step): step is ReadyStep {
  return !step.end && step.tool !== undefined && step.verdict !== undefined;
}

/** The end of a call that is answered without running. */
export function refusal(error: CallError): Attempted {
  return { outcome: { error }, attempts: 0 };
}

export function isInvalid(error: CallError | undefined): error is CallError {
  return ['UNKNOWN_TOOL', 'MALFORMED_ARGUMENTS', 'VALIDATION_FAILED'].includes(error?.error ?? '');
}
