import { type OpenWait, toApproval } from '../../contracts/wire/wait';
import type { Run } from '../run/run';
import { perform } from '../temporal/activity';

const RETRY = { maximumAttempts: 20, maximumInterval: 300_000 };

/** Calls the config's `onApproval` and `onWait`, as far as it has them. */
export function announcer(run: Run, shown: OpenWait): () => Promise<unknown> {
  const { notifies, announces } = run.plan.features;
  const { kind, tool } = shown;
  const wait = { ...shown, labels: run.origin.labels };
  return () =>
    Promise.allSettled([
      notifies &&
        kind === 'approval' &&
        perform('agent:notify', toApproval(shown), { summary: `Ask for approval of ${tool}`, retry: RETRY }),
      announces &&
        run.revision > 1 &&
        perform('agent:announce', { ...run.toolScope, wait }, { summary: `Say that ${tool} waits`, retry: RETRY }),
    ]);
}
