import type { Attempted, Waiting } from '../../../contracts/rules/attempts';
import type { Failure } from '../../../contracts/rules/wording';
import { idFor } from '../../run/ids';
import type { Run } from '../../run/run';
import { readFailure } from '../../temporal/activity';
import type { CallWait } from '../../tree/call-waits';
import { resultScope } from '../result-scope';
import type { ReadyCall } from '../tool-call';

/** Keeps a call open, with no activity and no slot, until what its tool asked to wait for has come. */
export async function awaitResult(
  run: Run,
  call: ReadyCall,
  { wait: request, attempts }: Waiting,
): Promise<Attempted | Failure> {
  const { name, version, policy } = call.tool;
  const wait: CallWait = {
    id: idFor(run.revision, call.idempotencyKey, 'wait', call.waits++).slice(0, 8),
    call: call.written.id,
    request,
    accept: {
      ...resultScope(run, call),
      name,
      version,
      input: call.input,
      shared: call.verdict.shared?.id,
    },
    taskQueue: policy.taskQueue,
  };
  const since = Date.now();
  try {
    const end = await call.turn.toolSlots.aside(() => run.root.ask('wait', wait));
    if (end.how !== 'expired') return { outcome: end.outcome, attempts };
    if (request.kind === 'sleep') return { outcome: { result: { slept_seconds: request.timeout / 1000 } }, attempts };
    const message = request.kind === 'event' ? `Nothing was delivered as ${request.name} in time.` : 'Nobody answered.';
    return { type: 'TimedOut', message, attempt: attempts, retryable: false, expired: true };
  } catch (error) {
    return readFailure(error, attempts);
  } finally {
    call.waitedMs += Date.now() - since;
  }
}
