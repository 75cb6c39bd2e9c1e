// What lists can read of a run without a worker: its memo and its search attributes. Only a change adds to history.

import { defineSearchAttributeKey } from '@temporalio/common';
import { upsertMemo, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { jsonBytes } from '../../contracts/rules/json';
import { labelTerms } from '../../contracts/rules/labels';
import { MAX } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import { LABELS_ATTRIBUTE, SEARCH_ATTRIBUTES } from '../../contracts/wire/names';
import type { RunPhase } from '../../contracts/wire/run';
import type { RunMemo } from '../../contracts/wire/state';
import { showProgress } from './display';
import type { Run } from './run';

const AGENT = defineSearchAttributeKey(SEARCH_ATTRIBUTES.agent, 'KEYWORD');
const STATUS = defineSearchAttributeKey(SEARCH_ATTRIBUTES.status, 'KEYWORD');
const LABELS = defineSearchAttributeKey(LABELS_ATTRIBUTE, 'KEYWORD_LIST');
const LISTED = { waits: 100, inputBytes: 4096, sentIds: 20 };
/** How far behind a busy run's listed usage may fall. */
const USAGE_MS = 30_000;

const currentMemo = (): Partial<RunMemo> => workflowInfo().memo ?? {};

export function setPhase(run: Run, status: RunPhase, recorded = false): void {
  const { typedSearchAttributes } = workflowInfo();
  const { agent, features } = run.plan;
  run.journal.enter(status);
  const isNew = currentMemo().status !== status;
  const changes: Partial<RunMemo> = {
    ...(isNew && { agent, status, task: clip(run.conversation.task.text, 200) }),
    ...(recorded && { recorded }),
    ...(run.revision > 1 && { ...(isNew && phaseFields(run)), ...changedWaits(run) }),
  };
  if (Object.keys(changes).length) upsertMemo(changes);
  if (features.searchAttributes && typedSearchAttributes.get(STATUS) !== status) {
    // A run with no labels says so, since a search must also read the runs that lack the attribute.
    const terms = labelTerms(run.origin.labels);
    upsertSearchAttributes([
      { key: AGENT, value: agent },
      { key: STATUS, value: status },
      ...(features.labels && run.revision > 1 ? [{ key: LABELS, value: terms.length ? terms : ['none'] }] : []),
    ]);
  }
  showBacklog(run);
  showProgress(run);
}

/** Keeps the usage fresh, and tells senders whether the run has room for another message. */
export function showBacklog(run: Run): void {
  const { inbox, conversation, revision, turns } = run;
  if (revision === 1) return;
  const waiting = [...conversation.unanswered, ...inbox.unread];
  const size = waiting.reduce((sum, { text, files }) => sum + text.length + (files ? jsonBytes(files) : 0), 0);
  const inboxFull = waiting.length >= MAX.unansweredMessages || size >= MAX.unansweredBytes;
  const memo = currentMemo();
  if (inboxFull !== Boolean(memo.inboxFull)) upsertMemo({ inboxFull } satisfies Partial<RunMemo>);
  const { turns: listedTurns = 0, at = workflowInfo().startTime.getTime() } = memo.spent ?? {};
  if (listedTurns !== turns.count && Date.now() - at >= USAGE_MS) upsertMemo(spent(run));
}

function spent({ turns, budget }: Run): Partial<RunMemo> {
  return { spent: { turns: turns.count, usage: { ...budget.usage }, at: Date.now() } };
}

function phaseFields(run: Run): Partial<RunMemo> {
  const sent = run.sent.latest(LISTED.sentIds).map(([id]) => id);
  return {
    ...spent(run),
    ...(run.origin.labels && !currentMemo().labels && { labels: run.origin.labels }),
    unknown: run.ledger.unknown().length,
    ...(run.plan.guardrails?.includes('answer') && { guardsAnswers: true }),
    ...(sent.length > 0 && { sent }),
  };
}

/** Each wait has a key of its own, so that a change writes only that one. `null` removes a key. */
function changedWaits({ waits }: Run): Partial<RunMemo> {
  const memo = currentMemo();
  const open = waits.list();
  const listed = new Map(open.slice(0, LISTED.waits).map((wait) => [`wait:${wait.id}` as const, wait]));
  const changes: Partial<RunMemo> = {};
  for (const key of Object.keys(memo) as `wait:${string}`[])
    if (key.startsWith('wait:') && !listed.has(key)) changes[key] = null;
  for (const [key, wait] of listed)
    if (!memo[key])
      changes[key] = jsonBytes(wait.input) <= LISTED.inputBytes ? wait : { ...wait, input: {}, clipped: true };
  const listsWaits = open.length <= LISTED.waits;
  if (open.length && listsWaits !== memo.listsWaits) changes.listsWaits = listsWaits;
  return changes;
}
