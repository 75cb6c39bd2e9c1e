import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { DeployedAgent } from '../agents/deployed-agent';
import type { Spent } from '../contracts/activities';
import { dollarsFor, type Reply } from '../contracts/model';
import { retryDelay } from '../contracts/retry';
import { MAX } from '../contracts/sizes';
import { clip, messageOf } from '../contracts/text';
import { isModelError, type ModelRequest, type ReplyOptions } from '../models/model';
import { ActivityError } from './deployment';
import { observeModel } from './observe';

/** Makes one request of a pinned model, prices it, and hands a failure to Temporal with the time to wait. */
export async function requestReply(
  deployed: DeployedAgent,
  { place, ...request }: ModelRequest & { place: number },
  onText?: ReplyOptions['onText'],
): Promise<Reply & Spent> {
  const { model, spec } = deployed.findModel(request.spec, place);
  const signal = cancellationSignal();
  try {
    return await observeModel({ ...request, spec }, async () => {
      const reply = await model.reply({ ...request, spec }, { signal, onText });
      return { ...reply, dollars: dollarsFor(reply.tokens, spec.price) };
    });
  } catch (thrown) {
    signal.throwIfAborted();
    const { retryable = true, retryAfterMs = undefined } = isModelError(thrown) ? thrown : {};
    const retryIn = retryDelay(request.spec.retry, activityInfo().attempt, retryAfterMs);
    throw new ActivityError('Declined', { message: clip(messageOf(thrown), MAX.errorChars), retryable }, retryIn);
  }
}
