import { setCurrentDetails } from '@temporalio/workflow';
import { UPDATES } from '../../contracts/wire/names';
import { totalTokens } from '../../contracts/wire/run';
import type { OpenWait } from '../../contracts/wire/wait';
import { markdownText } from '../../util/markdown';
import type { Run } from './run';

const SHOWN_WAITS = 10;
const ARGUMENT_CHARS = 1000;

/** Rewrites the "current details" of the Temporal UI, which cost no history. */
export function showProgress(run: Run): void {
  const { limits, usage } = run.budget;
  const cost = usage.dollars === null ? 'cost unknown' : `$${usage.dollars.toFixed(4)}`;
  const spent = `${count(usage.toolCalls, 'tool call')} · ${count(totalTokens(usage), 'token')} · ${cost}`;
  const waits = run.waits.list();
  const lines = [
    `**${run.journal.phase}** · turn ${run.turns.count} of ${limits.turns} · ${spent}`,
    // The summary has it too, but Temporal drops that at a rollover.
    `Task: ${markdownText(run.conversation.task.text, 300)}`,
    ...waits.slice(0, SHOWN_WAITS).map(describeWait),
  ];
  if (waits.length > SHOWN_WAITS) lines.push(`And ${count(waits.length - SHOWN_WAITS, 'more call')}.`);
  setCurrentDetails(lines.join('\n\n'));
}

function describeWait({ kind, id, name, tool, input, deadline }: OpenWait): string {
  const json = JSON.stringify(input);
  const by = deadline ? ` by ${deadline}` : '';
  const update = (names: string, example: string): string =>
    `choose More Actions, Send an Update, ${names}, and enter ${example}`;
  const [heading, help] = {
    approval: [
      `Needs approval${by}`,
      `To decide, ${update(`\`${UPDATES.approve}\` or \`${UPDATES.deny}\``, `\`{"id":"${id}","by":"your name"}\``)}`,
    ],
    question: [
      `Needs an answer${by}`,
      `To answer, ${update(`\`${UPDATES.answer}\``, `\`{"id":"${id}","text":"your answer"}\``)}`,
    ],
    event: [
      `Waits for a delivery${by}`,
      `To deliver, ${update(`\`${UPDATES.deliver}\``, markdownText(JSON.stringify({ name, value: {} }), 400))}`,
    ],
    sleep: [`Sleeps until ${deadline}`, `To wake it, ${update(`\`${UPDATES.expire}\``, `\`{"id":"${id}"}\``)}`],
  }[kind];
  return [
    `**${heading}:** \`${tool}\` ${markdownText(json, ARGUMENT_CHARS)}`,
    ...(json.length > ARGUMENT_CHARS ? ['**These arguments are cut short.** The query `waits` has them whole.'] : []),
    help,
  ].join('\n\n');
}

function count(number: number, noun: string): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${number === 1 ? '' : 's'}`;
}
