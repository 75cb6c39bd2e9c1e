import { defineSearchAttributeKey } from '@temporalio/common';
import { setCurrentDetails, upsertMemo, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { markdownText } from '../contracts/markdown';
import { SEARCH_ATTRIBUTES, UPDATES } from '../contracts/names';
import type { Approval, RunPhase } from '../contracts/run';
import type { RunMemo } from '../contracts/state';
import { clip } from '../contracts/text';
import { totalTokens } from './budget';
import type { Run } from './run';

const AGENT = defineSearchAttributeKey(SEARCH_ATTRIBUTES.agent, 'KEYWORD');
const STATUS = defineSearchAttributeKey(SEARCH_ATTRIBUTES.status, 'KEYWORD');
const SHOWN_APPROVALS = 10;
const ARGUMENT_CHARS = 1000;

/** Publishes the run's phase where lists can read it without a worker. Only a change adds to history. */
export function setPhase(run: Run, status: RunPhase): void {
  const { memo, typedSearchAttributes } = workflowInfo();
  const { agent, features } = run.plan;
  run.phase = status;
  if (memo?.status !== status)
    upsertMemo({ agent, status, task: clip(run.conversation.task.text, 200) } satisfies RunMemo);
  if (features.searchAttributes && typedSearchAttributes.get(STATUS) !== status)
    upsertSearchAttributes([
      { key: AGENT, value: agent },
      { key: STATUS, value: status },
    ]);
  showProgress(run);
}

/** Rewrites the "current details" of the Temporal UI, which cost no history. */
export function showProgress(run: Run): void {
  const { turns, limits, usage } = run.state;
  const cost = usage.dollars === null ? 'cost unknown' : `$${usage.dollars.toFixed(4)}`;
  const spent = `${count(usage.toolCalls, 'tool call')} · ${count(totalTokens(usage), 'token')} · ${cost}`;
  const approvals = run.approvals.list();
  const lines = [
    `**${run.phase}** · turn ${turns} of ${limits.turns} · ${spent}`,
    // The summary has it too, but Temporal drops that at a rollover.
    `Task: ${markdownText(run.conversation.task.text, 300)}`,
    ...approvals.slice(0, SHOWN_APPROVALS).map(describeApproval),
  ];
  if (approvals.length > SHOWN_APPROVALS) lines.push(`And ${count(approvals.length - SHOWN_APPROVALS, 'more call')}.`);
  setCurrentDetails(lines.join('\n\n'));
}

function describeApproval({ id, tool, input, deadline }: Approval): string {
  const json = JSON.stringify(input);
  return [
    `**Needs approval${deadline ? ` by ${deadline}` : ''}:** \`${tool}\` ${markdownText(json, ARGUMENT_CHARS)}`,
    ...(json.length > ARGUMENT_CHARS
      ? ['**These arguments are cut short.** The query `approvals` has them whole.']
      : []),
    `To decide, choose More Actions, Send an Update, \`${UPDATES.approve}\` or \`${UPDATES.deny}\`, and enter \`{"id":"${id}","by":"your name"}\``,
  ].join('\n\n');
}

function count(number: number, noun: string): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${number === 1 ? '' : 's'}`;
}
