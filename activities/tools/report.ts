import { activityInfo, log } from '@temporalio/activity';
import { MAX } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import type { ErrorSource } from '../../tools/tool';
import { isToolError } from '../../tools/tool-error';
import { stackFrames } from '../../util/stack-frames';
import { currentRun } from '../runtime/deployment';
import { currentWork } from '../runtime/supervise';

/** Gives what a tool's own code threw to the log and to `onError`. Neither can hold up or change the call. */
export function reportError(
  thrown: unknown,
  tool: string,
  source: ErrorSource,
  attempt = activityInfo().attempt,
): void {
  const { deployment, scope } = currentWork();
  const where = { agent: scope.agent, tool, source, attempt };
  // A message may quote the run, or a result that a guardrail is there to hold back.
  const isPrivate = deployment.encrypted || scope.guards;
  const describe = (error: unknown) => ({
    ...where,
    error: isPrivate ? undefined : clip(messageOf(error), MAX.errorChars),
    stack: stackFrames(error) || undefined,
  });
  log[isToolError(thrown) ? 'warn' : 'error'](
    tool && source !== 'guardrail' ? 'A tool threw' : "An agent's own code threw",
    describe(thrown),
  );
  const run = currentRun().id;
  (async () => deployment.onError?.(thrown, { run, ...where }))().catch((error: unknown) =>
    log.error('onError threw', describe(error)),
  );
}
