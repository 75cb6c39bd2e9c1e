// Does each task that its parent sends, with a new SQLite file for the checkpoints.
import { ChatAnthropic } from '@langchain/anthropic';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { createAgent, tool } from 'langchain';
import { z } from 'zod';
import { API_KEY, INSTRUCTIONS, MODEL, record, TOOL } from '../compare/workload.mjs';

const model = new ChatAnthropic({ model: MODEL, apiKey: API_KEY, anthropicApiUrl: process.env.MOCK_URL });
const tools = [tool(({ number }) => record(number), { ...TOOL, schema: z.object({ number: z.int() }) })];

process.on('message', async ({ id, task, turns }) => {
  const checkpointer = SqliteSaver.fromConnString(`${id}.db`);
  const agent = createAgent({ model, tools, systemPrompt: INSTRUCTIONS, checkpointer });
  const { messages } = await agent.invoke(
    { messages: [{ role: 'user', content: task }] },
    { configurable: { thread_id: id }, recursionLimit: 2 * turns + 1 },
  );
  const read = (pragma) => checkpointer.db.pragma(pragma, { simple: true });
  const bytes = (read('page_count') - read('freelist_count')) * read('page_size');
  process.send({ text: messages.at(-1).text, bytes }, () => checkpointer.db.close());
});
process.send('ready');
