import { MAX } from '../../../contracts/rules/sizes';
import type { ToolInput } from '../../../contracts/wire/activities';
import type { Run } from '../../run/run';
import { isFresh, type ReadyCall } from '../tool-call';

/** The results of local activities reach Temporal together, in one request of at most 4 MiB. */
const LOCAL_BYTES = 2 * 1024 * 1024;

/**
 * Whether a call's next attempt is a local activity. Temporal repeats one that kills its worker and does not count the
 * tries, so a call that is no longer fresh goes to an ordinary activity. So does one that a guardrail may hold up.
 */
export function runsLocally(run: Run, { tool, turn, verdict }: ReadyCall): boolean {
  return (
    run.revision > 1 && Boolean(tool.policy.quick) && !verdict.limited && !run.guarding.result.length && isFresh(turn)
  );
}

export function localBounds(
  { turn }: ReadyCall,
  { inlineBytes, room = MAX.outcomeBytes }: ToolInput,
): Pick<ToolInput, 'inlineBytes' | 'room'> {
  const share = Math.floor(LOCAL_BYTES / turn.ready.length);
  return { inlineBytes: Math.min(inlineBytes, share), room: Math.min(room, share) };
}
