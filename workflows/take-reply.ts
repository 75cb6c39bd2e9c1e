import { callsIn, textOf } from '../contracts/conversation';
import { promptTokens, type Reply } from '../contracts/model';
import { answerText, assertAnswerFits, CONTINUE } from './answer';
import { answerCalls } from './answer-calls';
import { currentModel } from './ask-model';
import { compact } from './compact';
import { Ending } from './ending';
import type { Run } from './run';

/** Unusable replies in a row after which the run stops asking. */
const STUMBLES = 4;

/** Adds a reply to the conversation and does what its stop reason asks for. */
export async function takeReply(run: Run, { content, stop, detail, tokens }: Reply): Promise<void> {
  if (stop === 'full') return compact(run, detail);
  const { state, conversation } = run;
  const model = currentModel(run);
  const text = textOf(content);
  const turn = ++state.turns;
  state.guards.compactions = 0;
  state.tokens = promptTokens(tokens) + tokens.output;
  run.record({ type: 'reply', turn, model: model.id, text });

  if (stop === 'refused') throw new Ending('refused', `${model.id} refused to go on. ${detail ?? ''}`.trim(), { text });
  if (stop === 'unknown')
    throw new Ending(
      'failed',
      `${model.id} stopped for a reason that Perdure does not know (${detail}). Upgrade Perdure.`,
    );
  const calls = callsIn(content);
  if (stop === 'discarded' || (stop === 'calls' && !content.length))
    return stumble(
      run,
      new Ending('failed', `${model.id} gave ${STUMBLES} unusable replies in a row. ${detail ?? ''}`.trim()),
    );

  conversation.append({ role: 'assistant', turn, content });
  conversation.markKnown();
  state.paused = stop === 'paused' && !calls.length;
  if (calls.length) await answerCalls(run, calls, { cut: stop === 'cut', intent: text });

  if (stop === 'cut') {
    if (!calls.length) conversation.note(CONTINUE);
    const truncated = new Ending(
      'truncated',
      `${model.id} kept running out of output tokens. Raise its maxTokens (${model.maxTokens}), or ask for less.`,
    );
    assertAnswerFits(answerText(run));
    return stumble(run, truncated);
  }
  if (stop === 'calls' && !calls.length) {
    conversation.note('Your reply held no tool call. Make the call, or give your final answer.');
    return stumble(
      run,
      new Ending('failed', `${model.id} announced a tool call ${STUMBLES} times without making one.`),
    );
  }
  state.guards.stumbles = 0;
}

function stumble({ state: { guards } }: Run, ending: Ending): void {
  if (++guards.stumbles >= STUMBLES) throw ending;
}
