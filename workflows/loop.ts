import { acceptAnswer, hasAnswered } from './answer';
import { askModel } from './ask-model';
import { assertWithinLimits } from './budget';
import { compact, isCrowded } from './compact';
import { showProgress } from './display';
import { Ending } from './ending';
import { historyGauge } from './rollover';
import type { Run } from './run';
import { takeReply } from './take-reply';

/** Takes turns until this execution's history is full. A run ends by throwing an `Ending`. */
export async function loop(run: Run): Promise<void> {
  const historyIsFull = historyGauge(run);
  for (;;) {
    run.inbox.read(run);
    showProgress(run);
    if (run.cancelled) throw new Ending('cancelled');
    if (hasAnswered(run)) {
      await acceptAnswer(run);
      continue;
    }
    assertWithinLimits(run);
    if (isCrowded(run)) await compact(run);
    else if (historyIsFull()) return;
    else await takeReply(run, await askModel(run));
  }
}
