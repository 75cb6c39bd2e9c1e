// Your own worker. It needs no agent, tool or API key: those stay with Perdure's workers.
import { join } from 'node:path';
import { NativeConnection, Worker } from '@temporalio/worker';
import type { Activities } from './workflows';

const activities: Activities = {
  fileTicket: async (id, team) => console.log(`Ticket ${id} goes to ${team}.`),
};

async function main(): Promise<void> {
  const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
  const workflowsPath = join(__dirname, 'workflows.ts');
  const worker = await Worker.create({ connection, taskQueue: 'tickets', workflowsPath, activities });
  await worker.run();
  await connection.close();
}

void main();
