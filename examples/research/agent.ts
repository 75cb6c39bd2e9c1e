import { type Agent, defineAgent, type Model, type ToolSource } from 'perdure';
import { databaseSearchTool, documentSearchTool, emailTool, pythonTool } from 'perdure/tools';
import { startMailServer } from './mail-server';
import { createCustomers, indexKnowledge } from './sample-data';

const { RESEARCH_INDEX, RESEARCH_SMTP_URL, RESEARCH_FROM } = process.env;

// A source is opened when a worker starts, so these three can first set up what their tools need.
const documents: ToolSource = {
  open: async () => ({ tools: [documentSearchTool({ index: RESEARCH_INDEX || (await indexKnowledge()) })] }),
};

const customers: ToolSource = {
  open: (options) => databaseSearchTool({ url: `file:${createCustomers()}`, table: 'customers' }).open(options),
};

const email: ToolSource = {
  async open() {
    const local = RESEARCH_SMTP_URL ? undefined : await startMailServer();
    const tool = emailTool({ url: local?.url ?? RESEARCH_SMTP_URL, from: RESEARCH_FROM || 'research@example.com' });
    return { tools: [tool], close: local?.close };
  },
};

export function researchAgent(model: Model): Agent {
  return defineAgent({
    name: 'research',
    model,
    instructions: `You answer questions about the rate limits of our API.
Take facts from the documents, and name the files that you used. Do all arithmetic in Python.
Send email only when the task asks for it, and only to an address from the task or the customer table.`,
    tools: [documents, pythonTool(), customers, email],
    limits: { turns: 20 },
  });
}
