import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: process.env.TASK_QUEUE,
  workflowsPath: fileURLToPath(new URL('floor-workflow.mjs', import.meta.url)),
  activities: { first: async () => {}, second: async () => {} },
});
await worker.run();
