import { resultGuards } from '../guardrails/guard';
import type { Run } from '../run/run';
import type { ReadyCall } from './tool-call';

type ResultScope = Run['toolScope'] & { inlineBytes: number; guards: string[] | undefined };

/** What every activity that makes a call's result needs: the room that it has, and the guardrails that must pass it. */
export function resultScope(run: Run, { turn, tool }: ReadyCall): ResultScope {
  return {
    ...run.toolScope,
    inlineBytes: Math.min(turn.room, run.plan.inlineBytes),
    guards: resultGuards(run, tool.name),
  };
}
