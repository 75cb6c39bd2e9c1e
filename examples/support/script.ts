// What the scripted model says. It picks a topic by keywords, and goes by the conversation alone, so that any worker
// can play any turn. No AI is asked.
import type { CallError } from 'perdure';
import type { ScriptedRequest, ScriptedStep } from 'perdure/testing';

/** The customer's latest message, and what has happened since. */
interface Ticket {
  text: string;
  shop: string;
  /** As the customer last wrote it, with any `#`. */
  order: string | undefined;
  offers(tool: string): boolean;
  /** What each tool last gave. */
  results: Map<string, ScriptedRequest['outcomes'][number]>;
  /** What the customer has answered to questions. */
  answers: string[];
  failure: CallError | undefined;
}

const call = (text: string, name: string, input: Record<string, string | number | string[]> = {}): ScriptedStep => ({
  text,
  calls: [{ name, input }],
});
const dollars = (cents: number): string => `$${(cents / 100).toFixed(2)}`;

function readTicket({ messages, outcomes, instructions, tools }: ScriptedRequest): Ticket {
  const names = new Map<string, string>();
  const said: string[] = [];
  const unread = outcomes.values();
  const fresh = (text: string) => ({ text, results: new Map(), answers: [] as string[], failure: undefined });
  let latest: Pick<Ticket, 'text' | 'results' | 'answers' | 'failure'> = fresh('');
  for (const message of messages) {
    if (message.role === 'assistant') {
      for (const block of message.content) if (block.type === 'call') names.set(block.id, block.name);
    } else if (message.role === 'tool') {
      const outcome = unread.next().value;
      const tool = names.get(message.call) ?? '';
      latest.failure = message.error;
      if (!message.error) latest.results.set(tool, outcome.edited_arguments ? outcome.result : outcome);
      if (!message.error && tool === 'ask_user') for (const list of [said, latest.answers]) list.push(outcome.answer);
    } else if (!message.note) {
      latest = fresh(message.text);
      said.push(message.text);
    }
  }
  return {
    ...latest,
    shop: /desk of ([^.]+)/.exec(instructions)?.[1] ?? 'the shop',
    order: said
      .join('\n')
      .match(/#?\b\d{4}\b/g)
      ?.at(-1),
    offers: (tool) => tools.some(({ name }) => name === tool),
  };
}

export function nextStep(request: ScriptedRequest): ScriptedStep {
  const ticket = readTicket(request);
  const { text, shop, order, failure, results, answers } = ticket;
  const isCorrectable = failure?.error === 'VALIDATION_FAILED' && order?.startsWith('#');
  if (failure && !isCorrectable) return { text: apology(failure) };
  if (ticket.offers('read_policy'))
    return results.has('read_policy')
      ? { text: results.get('read_policy') }
      : call('I will read the terms.', 'read_policy');
  if (/polic|warrant|terms|return/i.test(text))
    return results.has('policy')
      ? { text: `Here are the terms of ${shop}. ${results.get('policy')}` }
      : call('I will ask the agent that knows our terms.', 'policy', { task: text });

  const isComplaint = /refund|money|charge|voucher|broke|damage|faulty|wrong/i.test(text);
  if (!isComplaint && !/where|track|parcel|deliver|order|\b\d{4}\b/i.test(text)) return { text: greeting(shop) };
  if (!order)
    return answers.length
      ? { text: 'I found no order number in that. Write again with its four digits, such as 1042.' }
      : call('I need to know the order.', 'ask_user', { question: 'What is the number of your order?' });
  if (isComplaint) return settle(ticket, order.replace('#', ''));
  const parcel = results.get('track_parcel');
  if (parcel) return { text: `Your ${parcel.item} is ${parcel.status}, and should reach you today.` };
  // It copies a `#` along with the number, as a model might, and corrects that once it has read the error.
  return isCorrectable
    ? call('The number must be digits alone, so I will try again.', 'track_parcel', { order: order.slice(1) })
    : call('I will ask the carrier where it is.', 'track_parcel', { order });
}

function settle({ text, shop, results, answers, offers }: Ticket, order: string): ScriptedStep {
  const [found, refund, voucher] = ['find_order', 'refund', 'send_voucher'].map((tool) => results.get(tool));
  if (!found) return call('I am sorry about that. I will look the order up.', 'find_order', { order });
  if (refund) return { text: `Your ${found.item} is refunded. The bank's receipt is ${refund.receipt}.` };
  if (voucher) return { text: `Here is a voucher for ${dollars(voucher.cents)}: ${voucher.code}.` };
  const wish = [text, ...answers].join('\n').match(/refund|money|voucher/gi);
  const wantsVoucher = wish?.at(-1)?.toLowerCase() === 'voucher';
  if (wantsVoucher && offers('send_voucher')) return call('I will make out a voucher.', 'send_voucher', { order });
  if (wantsVoucher) return { text: `${shop} gives no vouchers. Ask for a refund, and I will see to it.` };
  if (wish)
    return call(`I will refund ${dollars(found.cents)}, and write again once the bank has confirmed it.`, 'refund', {
      order,
      cents: found.cents,
    });
  if (answers.some((answer) => !answer.includes(order))) return { text: 'Then I will leave the order as it is.' };
  return call(`That is the ${found.item}, for ${dollars(found.cents)}.`, 'ask_user', {
    question: 'How shall we make up for it?',
    choices: ['A refund', offers('send_voucher') ? 'A voucher' : 'Leave it'],
  });
}

function greeting(shop: string): string {
  return `This is the support desk of ${shop}, played by a script: no AI reads your words. Try "Where is order 1042?", "Order 1042 arrived broken" or "What is your return policy?"`;
}

function apology({ error, reason, last_error, message }: CallError): string {
  if (error === 'OUTCOME_UNKNOWN')
    return 'I cannot tell whether that went through, so I will not try it again. A colleague will check.';
  if (error === 'DENIED') return `I am sorry, that was not approved. ${reason ?? ''}`.trim();
  return `I am sorry, I could not do that. ${last_error ?? message}`;
}
