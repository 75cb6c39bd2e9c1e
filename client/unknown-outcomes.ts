import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../contracts/rules/json';
import { assertFits } from '../contracts/rules/limits';
import { readPages } from '../contracts/rules/page';
import { MAX } from '../contracts/rules/sizes';
import { KEY } from '../contracts/wire/names';
import type { UnknownOutcome } from '../contracts/wire/run';
import type { KeyMemo, KeyNews } from '../contracts/wire/shared-key';
import { ifNotFound } from '../util/if-not-found';
import { refuseUnknownSettings } from '../util/options';
import { currentUser } from './decide';
import { deliver } from './deliver';
import { ClientError, type Link } from './link';
import { describeRun, toRunInfo } from './run-info';

/** What a person has found out about a call. `by` defaults to the system's user name. */
export type ReconcileOptions = ({ applied: false } | { applied: true; result?: Json }) & { by?: string };

const LOADING_MS = 30_000;

export async function listUnknownOutcomes(link: Link, id: string): Promise<UnknownOutcome[]> {
  const { root, found } = await readUnknown(link, id);
  const isOwn = ({ run }: UnknownOutcome): boolean => root === id || run === id || run.startsWith(`${id}/`);
  return found.filter(isOwn).map(({ shared: _, ...outcome }) => outcome);
}

/** Tells the key, if runs share it, and then the run. */
export async function reconcile(link: Link, run: string, id: string, finding: ReconcileOptions): Promise<void> {
  refuseUnknownSettings(finding, ['applied', 'result', 'by'], 'reconcile');
  const { applied, result, by = currentUser() } = finding as ReconcileOptions & { result?: Json };
  if (typeof applied !== 'boolean' || (!applied && result !== undefined) || typeof (by ?? '') !== 'string')
    throw new Error('reconcile takes { applied: false } or { applied: true, result }, and optionally by, as text.');
  assertFits('The result', [result, by], MAX.decisionBytes, 'Give the part that the model needs.');

  const { root, found } = await readUnknown(link, run);
  const call = found.find((each) => each.id === id);
  if (!call)
    throw new ClientError(
      'RECONCILE_REFUSED',
      `Run ${run} has no unknown outcome ${id}. It may have been settled already.`,
    );
  const news: KeyNews = applied
    ? { of: id, type: 'applied', outcome: { result: result ?? null } }
    : { of: id, type: 'freed' };
  if (call.shared) await link.temporal.workflow.getHandle(call.shared.id).signal(KEY.signal, news).catch(ifNotFound);
  await deliver(link, root, { settle: { id, applied, result, by } });
}

/** From the root's ledger, without the calls whose shared keys have been settled from elsewhere. */
async function readUnknown(link: Link, id: string) {
  const root = toRunInfo(await describeRun(link, id)).root ?? id;
  for (const until = Date.now() + LOADING_MS; ; await sleep(100)) {
    const { execution, endedAt } = toRunInfo(await describeRun(link, root));
    const target = { id: root, execution };
    // An execution that has yet to load its state would answer with none.
    if (!endedAt && !(await link.query(target, 'status')).limits) {
      if (Date.now() < until) continue;
      throw new ClientError('NO_WORKER', `Run ${root} has not loaded its state. Start a worker with: perdure worker`);
    }
    const found = [];
    for (const call of await readPages((from) =>
      link.query(target, 'unknownOutcomes', { from, ended: Boolean(endedAt) }),
    ))
      if (!call.shared || Date.now() > call.shared.until || (await isUnsettled(link, call.shared.id, call.id)))
        found.push(call);
    return { root, found };
  }
}

async function isUnsettled(link: Link, key: string, call: string): Promise<boolean> {
  const description = await link.temporal.workflow.getHandle(key).describe().catch(ifNotFound);
  const { of, applied } = (description?.memo ?? {}) as Partial<KeyMemo>;
  return description?.status.name === 'RUNNING' && of === call && !applied;
}
