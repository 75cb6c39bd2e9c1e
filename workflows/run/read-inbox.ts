import { clip } from '../../contracts/rules/text';
import { fileNames } from '../../contracts/wire/conversation';
import type { Unread } from '../../contracts/wire/state';
import { hasUnscreened } from '../guardrails/messages';
import { hasAnswered } from '../model/final-answer';
import type { Run } from './run';

/** Moves what was sent to the run into its budget and its conversation. */
export function readInbox(run: Run): void {
  const { conversation, orders, turns } = run;
  // The provider refuses a message between a server tool's call and its result.
  const { messages, limits } = run.inbox.take(turns.paused || hasUnscreened(run));
  run.budget.setLimits(limits);
  // A note alone is no reason to ask the model again.
  if (!turns.paused && (messages.length || !hasAnswered(run)))
    for (const note of orders.take('notes')) conversation.note(note);
  for (const message of messages) {
    conversation.append({ role: 'user', text: message.text, files: message.files, id: message.id });
    recordMessage(run, message);
    run.inbox.sent.note(message.id, run.journal.seq);
    run.guards.reset();
  }
  if (messages.length && run.plan.followUps === 'latest') orders.load({ replan: true });
}

export function recordMessage({ journal }: Run, { text, files, id }: Unread): void {
  journal.record({ type: 'message', text: clip(text, 2000), id, files: files && fileNames(files) });
}
