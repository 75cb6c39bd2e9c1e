import { fileURLToPath } from 'node:url';
import { createAnthropic } from '@ai-sdk/anthropic';
import { AiSdkPlugin } from '@temporalio/ai-sdk';
import { NativeConnection, Worker } from '@temporalio/worker';
import { API_KEY, record } from '../compare/workload.mjs';

const modelProvider = createAnthropic({ apiKey: API_KEY, baseURL: `${process.env.MOCK_URL}/v1` });
const worker = await Worker.create({
  plugins: [new AiSdkPlugin({ modelProvider })],
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: process.env.TASK_QUEUE,
  workflowsPath: fileURLToPath(new URL('ai-sdk-workflow.mjs', import.meta.url)),
  activities: { fetchRecord: async (number) => record(number) },
});
await worker.run();
