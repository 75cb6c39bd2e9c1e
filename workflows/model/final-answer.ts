import { type Json, jsonBytes } from '../../contracts/rules/json';
import { formatBytes, MAX } from '../../contracts/rules/sizes';
import { type Block, textOf } from '../../contracts/wire/conversation';
import { guardText } from '../guardrails/guard';
import { Ending } from '../run/ending';
import type { Run } from '../run/run';
import { perform } from '../temporal/activity';

/** Follows a reply that was cut off. Stored conversations are searched for these words, so they cannot change. */
export const CONTINUE = 'Your reply hit the output limit. Continue exactly where it stopped, repeating nothing.';

export function hasAnswered({ conversation, turns }: Run): boolean {
  return conversation.messages.at(-1)?.role === 'assistant' && !turns.paused;
}

export function replyText({ revision }: Run, content: readonly Block[]): string {
  return revision > 1 ? textOf(content) : textOf(content, '');
}

/** The model's last words since a person last spoke, joined across the cuts in them. */
export function answerText(run: Run): string {
  const { messages } = run.conversation;
  let at = messages.findLastIndex(
    (message) => message.role === 'assistant' || (message.role === 'user' && !message.note),
  );
  let text = '';
  for (let reply = messages[at]; reply?.role === 'assistant'; reply = messages[at]) {
    text = replyText(run, reply.content) + text;
    const before = messages[at - 1];
    if (before?.role !== 'user' || !before.note || before.text !== CONTINUE) break;
    at -= 2;
  }
  return text;
}

export function assertAnswerFits(text: string): void {
  const bytes = jsonBytes(text);
  if (bytes > MAX.answerBytes)
    throw new Ending(
      'truncated',
      `The answer is ${formatBytes(bytes)}, over the limit of ${formatBytes(MAX.answerBytes)}. The transcript has all of it.`,
    );
}

/** Ends the run with the model's answer, or tells the model why its guardrail or its `output` schema refuses it. */
export async function acceptAnswer(run: Run): Promise<void> {
  const written = answerText(run);
  assertAnswerFits(written);
  const text = hasAnswerGuardrail(run) ? await guardAnswer(run, written) : written;
  if (text === undefined) return;
  const completed = (result?: { output: Json }): Ending => {
    if (hasAnswerGuardrail(run)) run.journal.record({ type: 'answer', turn: run.turns.count, text });
    return new Ending('completed', undefined, { text, ...result });
  };
  if (!run.plan.output) throw completed();

  const options = { summary: 'Check the answer', retry: { maximumAttempts: 10 } };
  const checked = await perform('agent:check-answer', { ...run.scope, text }, options);
  if ('output' in checked) throw completed(checked);

  const errors = JSON.stringify(checked.errors);
  run.conversation.note(
    `Your answer does not fit the required JSON schema: ${errors}\nReply with the corrected JSON alone.`,
  );
  if (++run.guards.counts.rejectedAnswers > run.plan.corrections)
    throw new Ending(
      'failed',
      `The answer did not fit the agent's output schema after ${run.plan.corrections} corrections: ${errors}`,
    );
}

/** Nobody is then shown any words of the model's but an answer that has passed. */
export const hasAnswerGuardrail = ({ plan }: Run): boolean => Boolean(plan.guardrails?.includes('answer'));

/** The answer as it may be given, or `undefined` when the model must write another. */
async function guardAnswer(run: Run, text: string): Promise<string | undefined> {
  const found = await guardText(run, 'answer', text);
  if (!found || found.verdict === 'replace') return found?.text ?? text;
  // The reply stays last in the conversation, so a new plan has it judged again without paying for another.
  if (found.verdict === 'error')
    throw new Ending('failed', `The answer was withheld. ${found.reason} Replan the run to have it checked again.`);
  run.conversation.note(`Your answer was not passed on, for this reason: ${found.reason}\nGive another answer.`);
  if (++run.guards.counts.rejectedAnswers <= run.plan.corrections) return undefined;
  throw new Ending(
    'refused',
    `A guardrail refused the answer after ${run.plan.corrections} corrections. ${found.reason}`,
  );
}
