// The policy's rules for orders. A broken rule is a ToolError, which tells the model why and is not retried.
import { ToolError } from 'perdure';
import type { Address, Item, Order, PaymentMethod, Variant } from './records';
import type { Shop } from './store';

interface Payment {
  order_id: string;
  payment_method_id: string;
}
type Return = Payment & { item_ids: string[] };
type Swap = Return & { new_item_ids: string[] };

export function cancel(shop: Shop, { order_id, reason }: { order_id: string; reason: string }): Order {
  const order = orderIn(shop, order_id, 'pending');
  for (const [id, amount] of paidByMethod(order)) charge(order, methodOf(shop, order, id), -amount);
  return Object.assign(order, { status: 'cancelled', request: { reason } });
}

export function changeAddress(shop: Shop, { order_id, ...address }: Address & { order_id: string }): Order {
  return Object.assign(orderIn(shop, order_id, 'pending'), { address });
}

export function changePayment(shop: Shop, { order_id, payment_method_id }: Payment): Order {
  const order = orderIn(shop, order_id, 'pending');
  const method = methodOf(shop, order, payment_method_id);
  for (const [id, amount] of paidByMethod(order)) {
    if (id === method.id) throw new ToolError(`The order is already paid with ${id}. Choose another method.`);
    charge(order, method, amount);
    charge(order, methodOf(shop, order, id), -amount);
  }
  return order;
}

export function changeItems(shop: Shop, swap: Swap): Order {
  const order = orderIn(shop, swap.order_id, 'pending');
  const { pairs, difference } = priceSwap(shop, order, swap);
  charge(order, methodOf(shop, order, swap.payment_method_id), difference);
  for (const [item, { item_id, price, options }] of pairs) Object.assign(item, { item_id, price, options });
  return Object.assign(order, { status: 'pending (items modified)' });
}

export function exchange(shop: Shop, swap: Swap): Order {
  const { order_id, item_ids, new_item_ids, payment_method_id } = swap;
  const order = orderIn(shop, order_id, 'delivered');
  const { difference } = priceSwap(shop, order, swap);
  assertCovers(methodOf(shop, order, payment_method_id), difference);
  const request = { items: item_ids.toSorted(), new_items: new_item_ids.toSorted(), payment_method_id, difference };
  return Object.assign(order, { status: 'exchange requested', request });
}

export function takeBack(shop: Shop, { order_id, item_ids, payment_method_id }: Return): Order {
  const order = orderIn(shop, order_id, 'delivered');
  const method = methodOf(shop, order, payment_method_id);
  if (method.source !== 'gift_card' && !paidByMethod(order).has(method.id))
    throw new ToolError('A refund goes to the method that paid for the order, or to a gift card.');
  const items = pick(order, item_ids).map(({ item_id }) => item_id);
  return Object.assign(order, { status: 'return requested', request: { items: items.sort(), payment_method_id } });
}

function orderIn(shop: Shop, id: string, status: string): Order {
  const order = shop.get('orders', id);
  if (order.status !== status) throw new ToolError(`This needs a ${status} order, and ${id} is ${order.status}.`);
  return order;
}

function methodOf(shop: Shop, order: Order, id: string): PaymentMethod {
  const methods = Object.values(shop.get('users', order.user_id).payment_methods);
  const method = methods.find((each) => each.id === id);
  if (method) return method;
  throw new ToolError(`The customer has no payment method ${id}.`, { details: methods.map((each) => each.id) });
}

/** What each method has paid and not been refunded. */
function paidByMethod({ payment_history }: Order): Map<string, number> {
  const paid = new Map<string, number>();
  for (const { payment_method_id: id, transaction_type, amount } of payment_history)
    paid.set(id, toCents((paid.get(id) ?? 0) + (transaction_type === 'payment' ? amount : -amount)));
  return new Map([...paid].filter(([, amount]) => amount > 0));
}

/** A negative amount is a refund. */
function charge(order: Order, method: PaymentMethod, amount: number): void {
  assertCovers(method, amount);
  if (method.balance !== undefined) method.balance = toCents(method.balance - amount);
  const transaction_type = amount > 0 ? 'payment' : 'refund';
  order.payment_history.push({ transaction_type, amount: Math.abs(amount), payment_method_id: method.id });
}

function assertCovers({ id, balance }: PaymentMethod, amount: number): void {
  if (balance !== undefined && balance < amount) throw new ToolError(`${id} holds ${balance}, and ${amount} is due.`);
}

/** An id that is given twice stands for two pieces. */
function pick(order: Order, ids: string[]): Item[] {
  const left = [...order.items];
  return ids.flatMap((id) => {
    const index = left.findIndex(({ item_id }) => item_id === id);
    if (index < 0) throw new ToolError(`${order.order_id} does not hold item ${id}, or not that many of it.`);
    return left.splice(index, 1);
  });
}

function priceSwap(shop: Shop, order: Order, swap: Swap): { pairs: [Item, Variant][]; difference: number } {
  if (swap.item_ids.length !== swap.new_item_ids.length) throw new ToolError('Give one new item for each old one.');
  const pairs = pick(order, swap.item_ids).map((item, index): [Item, Variant] => {
    const wanted = swap.new_item_ids[index];
    const variant = Object.values(shop.get('products', item.product_id).variants).find((v) => v.item_id === wanted);
    if (!variant?.available) throw new ToolError(`${wanted} is no available variant of product ${item.product_id}.`);
    return [item, variant];
  });
  return { pairs, difference: toCents(pairs.reduce((sum, [item, variant]) => sum + variant.price - item.price, 0)) };
}

export function toCents(dollars: number): number {
  return Math.round(dollars * 100) / 100;
}
