import { hasUnscreened, screenInbox } from '../guardrails/messages';
import { compact, isCrowded } from '../model/compact';
import { acceptAnswer, hasAnswered } from '../model/final-answer';
import { takeReply } from '../model/reply';
import { askModel } from '../model/request';
import { showProgress } from './display';
import { Ending } from './ending';
import { assertWithinLimits } from './limits';
import { showBacklog } from './listing';
import { readInbox } from './read-inbox';
import { replan } from './replan';
import { historyGauge } from './rollover';
import type { Run } from './run';

/** Takes turns until this execution's history is full. A run ends by throwing an `Ending`. */
export async function loop(run: Run): Promise<void> {
  const historyIsFull = historyGauge(run);
  const firstTurn = run.turns.count;
  for (;;) {
    const refusal = hasUnscreened(run) ? await screenInbox(run) : undefined;
    readInbox(run);
    showBacklog(run);
    showProgress(run);
    if (run.cancelled) throw new Ending('cancelled');
    if (refusal) throw refusal;
    if (hasAnswered(run)) {
      await acceptAnswer(run);
      continue;
    }
    if (run.orders.needUpgrade(run.revision)) return;
    if (run.revision > 1 && run.orders.replan) {
      // A plan changes only before an execution's first turn, so a rollover comes first.
      if (run.turns.count === firstTurn) await replan(run);
      else if (!run.turns.paused) return;
    }
    assertWithinLimits(run);
    if (isCrowded(run)) await compact(run);
    else if (historyIsFull()) return;
    else await takeReply(run, await askModel(run));
  }
}
