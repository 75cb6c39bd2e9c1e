import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { DeployedAgent } from '../../agents/deployed-agent';
import { retryDelay } from '../../contracts/rules/retry';
import { MAX } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import type { Spent } from '../../contracts/wire/activities';
import { dollarsFor, type Reply } from '../../contracts/wire/model';
import { isModelError, type ModelRequest, type Watchers } from '../../models/model';
import { labelOf } from '../../models/options';
import { readableBy } from '../../util/without-media';
import { ActivityError, currentRun } from '../runtime/deployment';
import { markIfTooLate } from '../runtime/supervise';
import { observeModel } from '../telemetry/observe';

/** Attempts that may go to another worker of a rolling deploy, or fail by chance, before a failure is believed. */
const DOUBTED_ATTEMPTS = 3;

/** Makes one request of a pinned model, prices it, and hands a failure to Temporal with the time to wait. */
export async function requestReply(
  deployed: DeployedAgent,
  { place, ...request }: ModelRequest & { place: number },
  watchers: Watchers = {},
): Promise<Reply & Spent> {
  const { spec } = request;
  const { attempt } = activityInfo();
  const isBelieved = attempt >= Math.min(DOUBTED_ATTEMPTS, spec.retry.maximumAttempts);
  const model = deployed.findModel(spec, place);
  if (!model) {
    const message = `This run is planned for ${labelOf(spec)}, and its agent no longer has a model at that server. Move it to the agent as it is now with \`perdure replan ${currentRun().id}\`, or give the agent that model again, as a fallback.`;
    throw new ActivityError('Declined', { message, retryable: !isBelieved });
  }
  const signal = cancellationSignal();
  try {
    return await observeModel(request, async () => {
      const reply = await model.reply(readableBy(model, request), { signal, ...watchers });
      return { ...reply, dollars: dollarsFor(reply.tokens, spec.price) };
    });
  } catch (thrown) {
    signal.throwIfAborted();
    const { retryable = true, retryAfterMs, ifRepeated } = isModelError(thrown) ? thrown : {};
    if (ifRepeated && attempt >= DOUBTED_ATTEMPTS) return { ...ifRepeated, dollars: 0 };
    const retryIn = retryDelay(spec.retry, attempt, retryAfterMs);
    throw new ActivityError(
      'Declined',
      { message: clip(messageOf(thrown), MAX.errorChars), retryable, ...markIfTooLate(retryIn, retryAfterMs) },
      retryIn,
    );
  }
}
