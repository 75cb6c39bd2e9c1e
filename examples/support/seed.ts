// Runs to look at and to steer. They need a worker with this folder's config, whose model is scripted.
import type { Client, LimitOptions } from 'perdure/client';
import type { Tenant } from './shops';

const TICKETS: { id: string; tenant: Tenant; task: string; limits?: LimitOptions }[] = [
  { id: 'ticket-voucher', tenant: 'north', task: 'Order 1045 came scratched. May I have a voucher?' },
  { id: 'ticket-retry', tenant: 'south', task: 'Where is order #1042? I paid with 4242 4242 4242 4242.' },
  { id: 'ticket-sub-agent', tenant: 'north', task: 'How long is the warranty on a frame?' },
  { id: 'ticket-approval', tenant: 'north', task: 'Order 1044 is the wrong size. Please refund it.' },
  { id: 'ticket-question', tenant: 'north', task: 'Order 1043 arrived broken.' },
  { id: 'ticket-webhook', tenant: 'south', task: 'Order 1043 has a crack. I would like my money back.' },
  { id: 'ticket-limit', tenant: 'south', task: 'Has order 1043 left the warehouse?', limits: { turns: 1 } },
  { id: 'ticket-unknown', tenant: 'north', task: 'Order 1046 does not ring. A voucher would do.' },
];

/** Starts the runs that do not exist yet, and gives the ids of all. It does not wait for them. */
export async function seed(client: Client): Promise<string[]> {
  for (const { tenant, ...ticket } of TICKETS)
    await client.start('support', { ...ticket, context: { tenant }, labels: { tenant } });
  return TICKETS.map(({ id }) => id);
}
