import { agentTool, defineAgent, type Model } from 'perdure';
import { askTool } from 'perdure/tools';
import { deskContext, SHOPS } from './shops';
import { findOrder, readPolicy, refund, sendVoucher, trackParcel } from './tools';

const CARD_NUMBER = /\b\d{4}([ -]?)\d{4}\1\d{4}\1\d{4}\b/g;

/** One agent for both shops. The run's context decides its instructions and its tools. */
export function supportAgent(model: Model) {
  const policy = defineAgent({
    name: 'policy',
    description: 'Answers one question about returns or warranties.',
    model,
    instructions: "Answer from the shop's terms alone.",
    tools: [readPolicy],
  });
  return defineAgent({
    name: 'support',
    model,
    context: deskContext,
    instructions: ({ context }) =>
      `You are the support desk of ${SHOPS[context.tenant].name}. Look an order up before you refund it. If it is unclear what the customer wants, ask.`,
    tools: [findOrder, trackParcel, refund, sendVoucher, askTool(), agentTool(policy)],
    offer: ({ name }, { context }) => name !== 'send_voucher' || SHOPS[context.tenant].givesVouchers,
    guardrails: {
      message(text) {
        const hidden = text.replace(CARD_NUMBER, '[card number]');
        return hidden === text ? undefined : { replace: hidden };
      },
    },
  });
}
