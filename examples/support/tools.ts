import { defineTool, type RunContext, ToolError, waitFor } from 'perdure';
import { z } from 'zod';
import { requestRefund } from './payments';
import { type Shop, shopOf } from './shops';

const order = z
  .string()
  .regex(/^\d{4}$/, 'must be four digits and nothing else')
  .describe("The order's number, such as 1042.");
const cents = z.int().positive().describe('The amount, in cents.');

/** The tenant comes from the run's context, so no words of a customer or a model can reach another shop's orders. */
function lookUp(number: string, context: RunContext): Shop['orders'][string] {
  const { name, orders } = shopOf(context);
  const found = orders[number];
  if (found) return found;
  throw new ToolError(`${name} has no order ${number}.`);
}

export const findOrder = defineTool({
  name: 'find_order',
  description: 'Look up what was bought in an order, and its price in cents.',
  input: z.object({ order }),
  effect: 'read',
  run: ({ order }, { context }) => ({ order, ...lookUp(order, context) }),
});

export const trackParcel = defineTool({
  name: 'track_parcel',
  description: "Ask the carrier where an order's parcel is.",
  input: z.object({ order }),
  effect: 'read',
  run({ order }, { context, attempt }) {
    const { item } = lookUp(order, context);
    // The stand-in carrier fails every first attempt, to show a retry.
    if (attempt === 1) throw new ToolError('The carrier answered 503.', { retryable: true });
    return { item, status: 'out for delivery' };
  },
});

export const refund = defineTool({
  name: 'refund',
  description: 'Return the money for an order. It answers once the bank has paid, which can take days.',
  input: z.object({ order, cents }),
  output: z.object({ receipt: z.string() }),
  effect: 'once',
  key: ({ order }) => order,
  // All tickets of a tenant share the key. The other tenant's order of the same number is another order.
  keyScope: ({ context }) => context.tenant,
  needsApproval: ({ cents }) => cents > 10_000,
  run({ order, cents }, { context, runId }) {
    if (cents > lookUp(order, context).cents) throw new ToolError('That is more than was paid.');
    requestRefund({ ticket: runId, order, cents });
    return waitFor(`refund-${order}`, { timeout: '30d' });
  },
});

export const sendVoucher = defineTool({
  name: 'send_voucher',
  description: 'Give the customer a voucher for the price of an order, in place of a refund.',
  input: z.object({ order }),
  effect: 'once',
  key: ({ order }) => order,
  keyScope: ({ context }) => context.tenant,
  run({ order }, { context }) {
    const { cents } = lookUp(order, context);
    // The stand-in voucher service never answers for this order, to show an unknown outcome.
    if (order === '1046') throw new Error('The connection closed before the voucher service answered.');
    return { code: `VOUCHER-${order}`, cents };
  },
});

export const readPolicy = defineTool({
  name: 'read_policy',
  description: "Read the shop's terms for returns and warranties.",
  input: z.object({}),
  effect: 'read',
  run: (_, { context }) => shopOf(context).policy,
});
