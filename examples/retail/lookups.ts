// The tools that change nothing.
import { runInNewContext } from 'node:vm';
import { defineTool, type Tool, ToolError } from 'perdure';
import { z } from 'zod';
import { toCents } from './orders';
import type { Shop, Store } from './store';

/** The store is local, so an attempt is short, and silence soon means a dead worker. */
export const POLICY = { heartbeatTimeout: '5s', retry: { maximumAttempts: 8, initialInterval: '200ms' } } as const;

export const orderId = z.string().describe('With its leading #, as in #W1234567.');

export function lookups(store: Store): Tool[] {
  const lookup = <Input extends z.ZodObject>(
    name: string,
    description: string,
    input: Input,
    find: (shop: Shop, args: z.output<Input>) => unknown,
  ): Tool =>
    defineTool({
      ...POLICY,
      name,
      description,
      input,
      effect: 'read',
      run: (args, { context }) => store.read(String(context.shop), (shop) => find(shop, args)),
    });
  const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

  return [
    lookup(
      'find_user_id_by_email',
      'Identify the customer by email address. Gives their user id.',
      z.object({ email: z.string() }),
      (shop, { email }) => shop.all('users').find((user) => same(user.email, email))?.user_id ?? missing('customer'),
    ),
    lookup(
      'find_user_id_by_name_zip',
      'Identify a customer who has no email address at hand, by name and zip code. Gives their user id.',
      z.object({ first_name: z.string(), last_name: z.string(), zip: z.string() }),
      (shop, { first_name, last_name, zip }) =>
        shop
          .all('users')
          .filter(({ name }) => same(name.first_name, first_name) && same(name.last_name, last_name))
          .find(({ address }) => address.zip === zip)?.user_id ?? missing('customer'),
    ),
    lookup(
      'get_user_details',
      "Read a customer's profile: address, payment methods and order ids.",
      z.object({ user_id: z.string() }),
      (shop, { user_id }) => shop.get('users', user_id),
    ),
    lookup(
      'get_order_details',
      'Read an order: status, items, address and payments.',
      z.object({ order_id: orderId }),
      (shop, { order_id }) => shop.get('orders', order_id),
    ),
    lookup(
      'get_product_details',
      'Read every variant of a product, with its options, price and availability.',
      z.object({ product_id: z.string().describe('Not an item id.') }),
      (shop, { product_id }) => shop.get('products', product_id),
    ),
    lookup(
      'get_item_details',
      'Read one variant by its item id.',
      z.object({ item_id: z.string().describe('Not a product id.') }),
      (shop, { item_id }) =>
        shop
          .all('products')
          .flatMap(({ variants }) => Object.values(variants))
          .find((variant) => variant.item_id === item_id) ?? missing('item'),
    ),
    lookup('list_all_product_types', 'List what the shop sells, as names with product ids.', z.object({}), (shop) =>
      Object.fromEntries(shop.all('products').map(({ name, product_id }) => [name, product_id])),
    ),
    lookup(
      'calculate',
      'Work out arithmetic, to the cent.',
      z.object({ expression: z.string().regex(/^[\d+\-*/(). ]{1,500}$/, 'may hold only numbers and + - * / ( )') }),
      (_, { expression }) => calculate(expression),
    ),
    lookup('think', 'Note down your reasoning. Nobody reads it.', z.object({ thought: z.string() }), () => 'Noted.'),
  ];
}

function missing(what: string): never {
  throw new ToolError(`No ${what} matches.`);
}

/** The schema lets no letter through, so the text can name nothing. */
function calculate(expression: string): number {
  try {
    const value: unknown = runInNewContext(`'use strict'; (${expression})`);
    if (Number.isFinite(value)) return toCents(value as number);
  } catch {
    // It gets the same answer as a division by zero.
  }
  throw new ToolError('That expression has no value.');
}
