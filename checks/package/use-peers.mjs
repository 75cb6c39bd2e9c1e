// Runs in the user's project. Uses the feature behind each optional peer, and prints the error that each gives.
import { anthropic, defineAgent, localEmbeddings, mcpTools, openai, redisChannel, s3Store } from 'perdure';
import { databaseSearchTool, emailTool, pythonTool } from 'perdure/tools';
import { createWorker } from 'perdure/worker';

// The indexer itself needs libsql, so its readers are reached directly.
const reader = (name) => import(`./node_modules/perdure/dist/tools/builtin/documents/readers/${name}.js`);
const text = Buffer.from('Text');
const open = (source) => source.open({ warn: console.error });
const python = () => open(pythonTool());
const agents = [defineAgent({ name: 'unused', model: anthropic('claude-sonnet-5-6') })];
const tracing = () => createWorker({ agents, address: '127.0.0.1:1', tracing: { exporter: { export() {} } } });

const uses = {
  '@aws-sdk/client-s3': () => s3Store({ bucket: 'unused', endpoint: 'http://127.0.0.1:1' }),
  '@huggingface/transformers': () => localEmbeddings(),
  '@modelcontextprotocol/client': () => open(mcpTools({ name: 'unused', command: 'true' })),
  '@opentelemetry/api': tracing,
  '@opentelemetry/resources': tracing,
  '@opentelemetry/sdk-trace': tracing,
  deno: python,
  'html-to-text': async () => (await reader('html')).readHtml(text),
  'csv-parse': async () => (await reader('csv')).readCsv(text),
  mammoth: async () => (await reader('docx')).readDocx(text),
  yauzl: async () => (await reader('pptx')).readPptx(text),
  htmlparser2: async () => (await reader('pptx')).readPptx(text),
  numfmt: async () => (await reader('xlsx')).readXlsx(text),
  // Any file that exists will do, since the driver is missed before it is read.
  libsql: () => open(databaseSearchTool({ url: 'file:package.json', table: 'unused' })),
  nodemailer: () => emailTool({ url: 'smtp://127.0.0.1:1', from: 'agent@example.com' }),
  openai() {
    const model = openai('unused', { apiKey: 'dummy', baseURL: 'http://127.0.0.1:1/v1', contextWindow: 100_000 });
    const request = { spec: model.spec, instructions: '', tools: [], messages: [] };
    return model.reply(request, { signal: AbortSignal.timeout(10_000) });
  },
  'pdf-parse': async () => (await reader('pdf')).readPdf(Buffer.from('%PDF-1.4')),
  pg: () => open(databaseSearchTool({ url: 'postgres://unused@127.0.0.1:1/unused', table: 'unused' })),
  pyodide: python,
  ioredis: () => redisChannel('redis://127.0.0.1:1'),
  'quickjs-emscripten': () => defineAgent({ name: 'unused', model: agents[0].models[0], codeMode: true }),
};

const errors = {};
for (const [peer, use] of Object.entries(uses)) {
  try {
    await use();
    errors[peer] = 'nothing';
  } catch (error) {
    errors[peer] = error.message;
  }
}
console.log(JSON.stringify(errors));
