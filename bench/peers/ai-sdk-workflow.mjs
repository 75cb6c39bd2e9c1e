import { temporalProvider } from '@temporalio/ai-sdk/workflow';
import { proxyActivities } from '@temporalio/workflow';
import { generateText, isStepCount, tool } from 'ai';
import { z } from 'zod';
import { INSTRUCTIONS, MODEL, TOOL } from '../compare/workload.mjs';

const { fetchRecord } = proxyActivities({ startToCloseTimeout: '1 minute' });

export async function aiSdk(task, turns) {
  const { text } = await generateText({
    model: temporalProvider.languageModel(MODEL),
    instructions: INSTRUCTIONS,
    prompt: task,
    tools: {
      [TOOL.name]: tool({
        description: TOOL.description,
        inputSchema: z.object({ number: z.int() }),
        execute: ({ number }) => fetchRecord(number),
      }),
    },
    stopWhen: isStepCount(turns),
  });
  return text;
}
