// Every error that the model reads is worded here.

import type { FailureDetail, FailureType } from '../wire/activities';
import type { GuardNote } from '../wire/guardrail';
import type { CallError, EffectState, ErrorCode, FieldError } from '../wire/outcome';
import type { ToolPolicy } from '../wire/plan';
import { RUN_PROGRAM } from '../wire/plan';
import type { ProgramFault } from '../wire/program';
import type { Settlement } from '../wire/state';
import type { Json } from './json';
import { MAX } from './sizes';
import { clip, nearestFirst } from './text';

function callError(error: ErrorCode, tool: string, message: string, more: Partial<CallError> = {}): CallError {
  return { error, tool: clip(tool, 128), effect: 'none', message, ...more };
}

export function unknownTool(tool: string, available: readonly string[]): CallError {
  const advice = available.length ? 'Use one of available_tools, nearest first.' : 'Answer without tools.';
  return callError('UNKNOWN_TOOL', tool, `There is no tool of this name. ${advice}`, {
    available_tools: nearestFirst(tool, available).slice(0, 25),
  });
}

export function malformedArguments(tool: string, { raw, error }: { raw: string; error: string }): CallError {
  return callError('MALFORMED_ARGUMENTS', tool, `The arguments must be one JSON object. Call ${tool} again.`, {
    raw_arguments: clip(raw, MAX.errorChars),
    parse_error: clip(error, 300),
  });
}

export function cutOff(tool: string, malformed: { raw: string; error: string } | undefined): CallError {
  const message = 'Your reply hit the output limit, so none of its calls ran. Make fewer or smaller calls.';
  return malformed ? { ...malformedArguments(tool, malformed), message } : callError('CANCELLED', tool, message);
}

export function validationFailed(tool: string, errors: FieldError[]): CallError {
  return callError('VALIDATION_FAILED', tool, `Fix these arguments and call ${tool} again.`, { field_errors: errors });
}

export function outputViolation(tool: string, effect: EffectState, errors: FieldError[]): CallError {
  const message = `${tool} ran, but its result broke its own contract. That is a fault in the tool, not in your arguments.`;
  return callError('OUTPUT_SCHEMA_VIOLATION', tool, message, { effect, field_errors: errors });
}

export function notRun(tool: string, why: string): CallError {
  return callError('EXECUTION_FAILED', tool, `${tool} was not run.`, { attempts: 0, last_error: clip(why, 1000) });
}

export function noRoomAtRoot(tool: string): CallError {
  const why =
    'Sub-agents have made as many calls with side effects as one turn of the top agent can record. ' +
    'Stop here and report what is done and what is left. The top agent can hand out the rest in its next turn.';
  return notRun(tool, why);
}

export function settledByPerson(tool: string, input: Json | undefined, { applied, result }: Settlement): string {
  const shown = (value: unknown): string => clip(JSON.stringify(value) ?? '', MAX.errorChars);
  const finding = applied
    ? `It took effect, with this result: ${shown(result ?? null)}`
    : 'It did not take effect, and may be made again.';
  return `A person has checked the call ${tool} ${shown(input)}, whose outcome was unknown. ${finding}`;
}

export function unavailable(tool: string, why: string, effect: EffectState = 'none'): CallError {
  return callError('TOOL_UNAVAILABLE', tool, `${why} Go on without it, or say what could not be done.`, { effect });
}

export function breakerOpen(tool: string, failures: number, seconds: number): CallError {
  return unavailable(tool, `${tool} failed ${failures} calls in a row and is paused for up to ${seconds} s.`);
}

export function denied(tool: string, reason: string | undefined, effect: EffectState): CallError {
  const what =
    effect === 'none'
      ? 'This call was not approved and did not run.'
      : 'A retry of this call was not approved. An earlier attempt may or may not have taken effect.';
  const message = `${what} Do not make it again unless you are told to.`;
  return callError('DENIED', tool, message, { effect, ...(reason && { reason }) });
}

export function callBlocked(tool: string, { verdict, reason = '' }: GuardNote): CallError {
  if (verdict === 'error') return notRun(tool, reason);
  return callError('DENIED', tool, 'A guardrail refused this call, so it did not run.', { reason });
}

export function resultWithheld(tool: string, effect: EffectState, reason: string): CallError {
  const message = `${tool} ran, but a guardrail withheld its result. Do not make the call again.`;
  return callError('DENIED', tool, message, { effect, reason });
}

export function cannotWait(tool: string, effect: EffectState): CallError {
  const message = `${tool} began its work, but this run is too old to wait for the result. Tell the user that it must be replanned.`;
  return callError(effect === 'none' ? 'EXECUTION_FAILED' : 'OUTCOME_UNKNOWN', tool, message, { effect });
}

export function cancelled(tool: string, effect: EffectState): CallError {
  const message =
    effect === 'none'
      ? 'The run was stopped before this call finished. It changed nothing.'
      : 'The run was stopped while this call was under way. It may or may not have taken effect.';
  return callError('CANCELLED', tool, message, { effect });
}

export function stillUnknown(tool: string): CallError {
  const message = `An earlier call for the same action may have taken effect, so ${tool} was not run again. Check by other means, or tell the user.`;
  return callError('OUTCOME_UNKNOWN', tool, message, { effect: 'unknown' });
}

export function keyTaken(tool: string, first: CallError['first_call']): CallError {
  const message = `${tool} already performed this action, as first_call shows, and does it only once. This call did not run.`;
  return callError('REPEATED_CALL', tool, message, { first_call: first });
}

export function looping(tool: string): CallError {
  const message =
    'You keep making this call and getting the same outcome, so it was not run. Use what you have, or try something else.';
  return callError('REPEATED_CALL', tool, message);
}

export function correctionsExhausted(last: CallError): CallError {
  const message = `Too many calls to ${last.tool} in a row were invalid. Change your plan: use another tool, or say what you cannot do.`;
  return { ...last, error: 'CORRECTIONS_EXHAUSTED', message };
}

/** `effects` are its calls that took effect, or may have. */
export function programFailed(
  code: 'EXECUTION_FAILED' | 'CANCELLED',
  { message, line, logs }: ProgramFault,
  effects: { tool: string; input: string; effect: EffectState }[],
): CallError {
  const effect = effects.some((each) => each.effect === 'unknown') ? 'unknown' : effects.length ? 'applied' : 'none';
  const advice = effects.length
    ? 'The calls in details.effects took effect, or may have: do not make them again.'
    : 'None of its calls changed anything.';
  const listed = effects.length > 0 && {
    effects: effects.slice(0, 200),
    ...(effects.length > 200 && { more_effects: effects.length - 200 }),
  };
  const details = { ...(line && { line }), ...(logs && { logs }), ...listed };
  return callError(code, RUN_PROGRAM, `The program did not finish. ${advice}`, {
    effect,
    last_error: clip(message, MAX.errorChars),
    details,
  });
}

export function subAgentFailed(tool: string, effect: EffectState, reason: string, details?: Json): CallError {
  return callError('EXECUTION_FAILED', tool, `The agent behind ${tool} did not finish its task.`, {
    effect,
    attempts: 1,
    last_error: clip(reason, MAX.errorChars),
    details,
  });
}

/** How the attempts of a call, or one of them, went wrong. */
export interface Failure extends FailureDetail {
  type: FailureType | 'Cancelled';
  /** Set when `reconcile` found that nothing happened, or the attempt never started. */
  harmless?: boolean;
  /** The attempt began a wait, which ran out of time. */
  expired?: true;
}

/** Turns any failure of a tool's attempts into the error that the model reads. */
export function failureToError(tool: string, policy: ToolPolicy, failure: Failure): CallError {
  const { type, attempt } = failure;
  // A `once` tool gets another attempt only when the ones before it did nothing.
  const earlier = policy.effect === 'once' ? 0 : attempt - (type === 'NotDeployed' ? 0 : 1);
  const declined = earlier <= 0 && (type === 'Declined' || type === 'NotDeployed');
  const effect = policy.effect === 'read' || failure.harmless || declined ? 'none' : 'unknown';
  if (type === 'Cancelled') return cancelled(tool, effect);
  if (type === 'NotDeployed') return unavailable(tool, `No worker offers ${tool} now.`, effect);

  const facts = { effect, attempts: attempt, last_error: failure.message, details: failure.details } as const;
  if (policy.effect === 'once' && effect === 'unknown') {
    const message = `${tool} was started but gave no answer, so it may or may not have taken effect. Do not call it again: check by other means, or tell the user.`;
    return callError('OUTCOME_UNKNOWN', tool, message, facts);
  }
  if (type === 'TimedOut') {
    const message = failure.expired
      ? `What ${tool} waited for did not come in time. Go on without it, or tell the user.`
      : `${tool} did not finish in ${policy.timeout / 1000} s. Ask it for less, or try another way.`;
    return callError('TIMED_OUT', tool, message, facts);
  }
  const message = failure.retryable
    ? `${tool} failed and its retries are used up. Try another way, or report the failure.`
    : `${tool} failed, and the same call would fail again. See last_error.`;
  return callError('EXECUTION_FAILED', tool, message, facts);
}
