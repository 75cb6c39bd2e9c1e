// Routes one ticket: start.ts TEXT [QUEUE], where QUEUE is the one that Perdure's workers poll.
import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';

async function main(text = 'I was charged twice for one order.', agentQueue?: string): Promise<void> {
  const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
  const id = randomUUID();
  const options = { workflowId: `ticket-${id}`, taskQueue: 'tickets', args: [{ id, text }, agentQueue] };
  console.log(await new Client({ connection }).workflow.execute('routeTicket', options));
  await connection.close();
}

void main(process.argv[2], process.argv[3]);
