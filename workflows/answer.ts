import { textOf } from '../contracts/conversation';
import { jsonBytes } from '../contracts/json';
import { formatBytes, MAX } from '../contracts/sizes';
import { perform } from './activity';
import { Ending } from './ending';
import type { Run } from './run';

/** Follows a reply that was cut off. Stored conversations are searched for these words, so they cannot change. */
export const CONTINUE = 'Your reply hit the output limit. Continue exactly where it stopped, repeating nothing.';

export function hasAnswered({ conversation, state }: Run): boolean {
  return conversation.messages.at(-1)?.role === 'assistant' && !state.paused;
}

/** The model's last words since a person last spoke, joined across the cuts in them. */
export function answerText({ conversation: { messages } }: Run): string {
  let at = messages.findLastIndex(
    (message) => message.role === 'assistant' || (message.role === 'user' && !message.note),
  );
  let text = '';
  for (let reply = messages[at]; reply?.role === 'assistant'; reply = messages[at]) {
    text = textOf(reply.content) + text;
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

/** Ends the run with the model's answer, or tells the model why its `output` schema refuses it. */
export async function acceptAnswer(run: Run): Promise<void> {
  const text = answerText(run);
  assertAnswerFits(text);
  if (!run.plan.output) throw new Ending('completed');

  const options = { summary: 'Check the answer', retry: { maximumAttempts: 10 } };
  const checked = await perform('agent:check-answer', { ...run.scope, text }, options);
  if ('output' in checked) throw new Ending('completed', undefined, checked);

  const errors = JSON.stringify(checked.errors);
  run.conversation.note(
    `Your answer does not fit the required JSON schema: ${errors}\nReply with the corrected JSON alone.`,
  );
  if (++run.state.guards.rejectedAnswers > run.plan.corrections)
    throw new Ending(
      'failed',
      `The answer did not fit the agent's output schema after ${run.plan.corrections} corrections: ${errors}`,
    );
}
