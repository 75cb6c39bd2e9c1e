import type { ModelOutput } from '../../contracts/wire/activities';
import { callsIn } from '../../contracts/wire/conversation';
import { promptTokens } from '../../contracts/wire/model';
import { answerCalls } from '../calls/dispatch';
import { Ending } from '../run/ending';
import type { Run } from '../run/run';
import { compact } from './compact';
import { answerText, assertAnswerFits, CONTINUE, hasAnswerGuardrail, replyText } from './final-answer';
import { currentModel } from './request';

/** Unusable replies in a row after which the run stops asking. */
const UNUSABLE_REPLIES = 4;

/** Adds a reply to the conversation and does what its stop reason asks for. */
export async function takeReply(run: Run, reply: ModelOutput): Promise<void> {
  const { content, stop, detail, advice, tokens, at } = reply;
  if (stop === 'full') return compact(run, detail);
  const { turns, guards, conversation } = run;
  const model = currentModel(run);
  const text = replyText(run, content);
  const calls = callsIn(content);
  const isCutThinking = run.revision > 1 && stop === 'cut' && !text.trim() && !calls.length;
  const turn = turns.take(promptTokens(tokens) + (isCutThinking ? 0 : tokens.output));
  guards.counts.compactions = 0;
  const shown = hasAnswerGuardrail(run) ? '' : text;
  run.journal.record({ type: 'reply', turn, model: model.id, text: shown, tokens, dollars: reply.dollars });

  if (stop === 'refused')
    throw new Ending('refused', `${model.id} refused to go on. ${detail ?? ''}`.trim(), { text: shown });
  if (stop === 'unknown')
    throw new Ending(
      'failed',
      `${model.id} stopped for a reason that Perdure does not know (${detail}). Upgrade Perdure.`,
    );
  const truncated = new Ending(
    'truncated',
    `${model.id} kept running out of output tokens. Raise its maxTokens (${model.maxTokens}), or ask for less.`,
  );
  if (isCutThinking) {
    // Thinking cannot be continued, and would be cut again at the same place.
    turns.doubleRoom();
    return countUnusableReply(run, truncated);
  }
  if (advice && run.revision > 1 && !turns.paused) conversation.note(advice);
  if (stop === 'discarded' || (stop === 'calls' && !content.length))
    return countUnusableReply(
      run,
      new Ending('failed', `${model.id} gave ${UNUSABLE_REPLIES} unusable replies in a row. ${detail ?? ''}`.trim()),
    );

  conversation.append({ role: 'assistant', turn, content });
  conversation.markKnown();
  turns.setPaused(stop === 'paused' && !calls.length);
  if (calls.length) await answerCalls(run, calls, { cut: stop === 'cut', intent: text, at, verdicts: reply.verdicts });

  if (stop === 'cut') {
    if (!calls.length) conversation.note(CONTINUE);
    assertAnswerFits(answerText(run));
    return countUnusableReply(run, truncated);
  }
  if (stop === 'calls' && !calls.length) {
    conversation.note('Your reply held no tool call. Make the call, or give your final answer.');
    return countUnusableReply(
      run,
      new Ending('failed', `${model.id} announced a tool call ${UNUSABLE_REPLIES} times without making one.`),
    );
  }
  guards.counts.stumbles = 0;
}

function countUnusableReply({ guards }: Run, ending: Ending): void {
  if (++guards.counts.stumbles >= UNUSABLE_REPLIES) throw ending;
}
