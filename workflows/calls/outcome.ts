import { PREVIEW_CHARS } from '../../contracts/rules/record';
import { hintForFaults } from '../../contracts/rules/schema-hint';
import { clip } from '../../contracts/rules/text';
import { cancelled } from '../../contracts/rules/wording';
import type { ToolMessage } from '../../contracts/wire/conversation';
import { type Outcome, outcomeText } from '../../contracts/wire/outcome';
import type { Run } from '../run/run';
import type { ToolCall } from './tool-call';

/** A call's outcome as the model reads it. A call that never got one was stopped before it ran. */
export function toolMessage(run: Run, { written, tool, end, changed }: ToolCall): ToolMessage {
  const { guardrail: _, ...outcome } = end?.outcome ?? ({ error: cancelled(written.name, 'none') } as Outcome);
  const { error } = outcome;
  const needsHint = error && (error.field_errors || error.parse_error) && error.error !== 'OUTPUT_SCHEMA_VIOLATION';
  // A check brings a hint of its own only when the deployed schema is not the one that the model was shown.
  if (needsHint && tool)
    error.schema_hint ??= hintForFaults(tool.inputSchema, run.revision > 1 ? error.field_errors : undefined);
  if (!outcome.error && outcome.loads) outcome.loads = outcome.loads.filter((name) => run.tools.has(name));
  return { role: 'tool', call: written.id, ...outcome, changed };
}

export function recordOutcome(
  run: Run,
  call: ToolCall,
  type: 'outcome' | 'finished',
  message = toolMessage(run, call),
): void {
  const { written, end, invalid, ms } = call;
  const note = type === 'outcome' && end?.outcome.guardrail;
  if (note) run.journal.record({ type: 'guardrail', on: 'result', call: written.id, tool: written.name, ...note });
  run.journal.record({
    type: type as 'outcome',
    turn: run.turns.count,
    call: written.id,
    parent: call.turn.program?.call,
    tool: clip(written.name, 128),
    text: clip(outcomeText(message), PREVIEW_CHARS),
    error: message.error?.error,
    invalidFields: invalid && (invalid.field_errors?.flatMap(({ field }) => (field === '(more)' ? [] : field)) ?? []),
    fallback: end?.fallbackFor && true,
    attempts: end?.attempts ?? 0,
    ms,
  });
}

/** Tells of a call that has ended, unless its `outcome` event is about to. */
export function announceEnd(run: Run, call: ToolCall): void {
  if (run.revision > 1 && call.turn.ready.some(({ end }) => !end)) recordOutcome(run, call, 'finished');
}
