// The tools that change something. The policy wants the customer's yes before each change, so those need approval.
import { defineTool, type Tool } from 'perdure';
import { z } from 'zod';
import { orderId, POLICY } from './lookups';
import * as orders from './orders';
import type { Shop, Store } from './store';

const address = {
  address1: z.string(),
  address2: z.string().describe('May be empty.'),
  city: z.string(),
  state: z.string().describe('Two letters.'),
  country: z.string(),
  zip: z.string(),
};
const payment = z.object({ order_id: orderId, payment_method_id: z.string().describe("From the customer's profile.") });
const items = payment.extend({ item_ids: z.array(z.string()).min(1).describe('Repeat an id for each piece.') });
const swap = items.extend({
  new_item_ids: z.array(z.string()).min(1).describe('For each of item_ids, a variant of the same product.'),
});

interface Action<Input extends z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  apply(shop: Shop, args: z.output<Input>): unknown;
  key?(args: z.output<Input>): string;
  needsApproval?: boolean;
}

export function actions(store: Store): Tool[] {
  /** Setting a value twice does no harm, so these are simply retried. */
  const setter = <Input extends z.ZodObject>({ apply, ...definition }: Action<Input>): Tool =>
    defineTool({
      ...POLICY,
      ...definition,
      needsApproval: true,
      run: (args, { context }) => store.write(String(context.shop), (shop) => apply(shop, args)),
    });

  /** These move money or call a person. After a crash, the receipt says whether that happened. */
  const once = <Input extends z.ZodObject>({ apply, ...definition }: Action<Input>): Tool =>
    defineTool({
      ...POLICY,
      needsApproval: true,
      ...definition,
      effect: 'once',
      settle: '1s',
      run: (args, { context, idempotencyKey }) =>
        store.write(String(context.shop), (shop) => apply(shop, args), { key: idempotencyKey, tool: definition.name }),
      reconcile(_, { idempotencyKey }) {
        const result = store.receipt(idempotencyKey);
        return result === undefined ? { applied: false } : { applied: true, result };
      },
    });
  const key = ({ order_id }: { order_id: string }): string => order_id;

  return [
    setter({
      name: 'modify_user_address',
      description: "Set a customer's default address. Existing orders keep theirs.",
      input: z.object({ user_id: z.string(), ...address }),
      apply: (shop, { user_id, ...address }) => Object.assign(shop.get('users', user_id), { address }),
    }),
    setter({
      name: 'modify_pending_order_address',
      description: 'Set where a pending order is shipped.',
      input: z.object({ order_id: orderId, ...address }),
      apply: orders.changeAddress,
    }),
    once({
      name: 'cancel_pending_order',
      description: 'Cancel a pending order and refund it: a gift card at once, other methods in 5 to 7 business days.',
      input: z.object({ order_id: orderId, reason: z.enum(['no longer needed', 'ordered by mistake']) }),
      key,
      apply: orders.cancel,
    }),
    // No key: a customer may change the method again.
    once({
      name: 'modify_pending_order_payment',
      description: 'Charge a pending order to another payment method, and refund the first.',
      input: payment,
      apply: orders.changePayment,
    }),
    once({
      name: 'modify_pending_order_items',
      description:
        'Swap items of a pending order and settle the difference. The order can never be changed again, so give all items at once.',
      input: swap,
      key,
      apply: orders.changeItems,
    }),
    once({
      name: 'exchange_delivered_order_items',
      description: 'Request an exchange of delivered items. An order gets one exchange or return, so give all items.',
      input: swap,
      key,
      apply: orders.exchange,
    }),
    once({
      name: 'return_delivered_order_items',
      description: 'Request a refund for delivered items. An order gets one exchange or return, so give all items.',
      input: items,
      key,
      apply: orders.takeBack,
    }),
    once({
      name: 'transfer_to_human_agents',
      description: 'Hand the customer to a person, when they ask for one or no tool can do what they need.',
      input: z.object({ summary: z.string().describe('What the person needs to know.') }),
      key: () => 'one a conversation',
      needsApproval: false,
      apply: (shop, { summary }) => ({ ticket: shop.add('tickets', { summary }) }),
    }),
  ];
}
