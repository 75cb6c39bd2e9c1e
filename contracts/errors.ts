// Every error that the model reads is worded here.
import type { FailureDetail, FailureType } from './activities';
import type { Json } from './json';
import type { CallError, EffectState, ErrorCode, FieldError } from './outcome';
import type { ToolPolicy } from './plan';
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

export function unavailable(tool: string, why: string, effect: EffectState = 'none'): CallError {
  return callError('TOOL_UNAVAILABLE', tool, `${why} Go on without it, or say what could not be done.`, { effect });
}

export function denied(tool: string, reason: string | undefined, effect: EffectState): CallError {
  const what =
    effect === 'none'
      ? 'This call was not approved and did not run.'
      : 'A retry of this call was not approved. An earlier attempt may or may not have taken effect.';
  const message = `${what} Do not make it again unless you are told to.`;
  return callError('DENIED', tool, message, { effect, ...(reason && { reason }) });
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
    const message = `${tool} did not finish in ${policy.timeout / 1000} s. Ask it for less, or try another way.`;
    return callError('TIMED_OUT', tool, message, facts);
  }
  const message = failure.retryable
    ? `${tool} failed and its retries are used up. Try another way, or report the failure.`
    : `${tool} failed, and the same call would fail again. See last_error.`;
  return callError('EXECUTION_FAILED', tool, message, facts);
}
