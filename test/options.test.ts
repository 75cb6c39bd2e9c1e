// A misspelt option would silently keep its default.
import * as perdure from 'perdure';
import * as client from 'perdure/client';
import * as server from 'perdure/server';
import * as testing from 'perdure/testing';
import * as tools from 'perdure/tools';
import * as worker from 'perdure/worker';
import { z } from 'zod';

const model = testing.scriptedModel([]);
const definition = { name: 't', description: 'T.', input: z.object({}), run() {} };
const tool = perdure.defineTool(definition);
const all = { ...perdure, ...client, ...testing, ...tools, ...worker, ...server };

/** The arguments of each function that takes options. The misspelt one is added to the last. */
const CALLS = {
  agentTool: ['a', {}],
  aiSdk: [{ specificationVersion: 'v4', provider: 'p', modelId: 'm', doStream() {} }, {}],
  anthropic: ['m', {}],
  askTool: [{}],
  sharedResource: [{ open() {} }],
  sleepTool: [{}],
  waitFor: ['name', {}],
  callTool: [tool, {}, {}],
  checkArguments: [tool, {}],
  createClient: [{}],
  createHandler: [{}],
  createWorker: [{ agents: [] }],
  databaseSearchTool: [{ url: 'file:none.db', table: 't' }],
  defineAgent: [{ name: 'a', model }],
  defineTool: [definition],
  documentSearchTool: [{}],
  emailTool: [{ url: 'smtp://127.0.0.1:1', from: 'a@example.com' }],
  embeddingRouter: [{}],
  embeddings: [{}],
  encryption: [{}],
  findTemporalCli: [{}],
  indexDocuments: [{}],
  lintTools: [[], {}],
  localEmbeddings: [{}],
  mcpTools: [{ name: 'm', command: 'none' }],
  modelRouter: [model, {}],
  openAgents: [[], {}],
  openai: ['m', {}],
  pruneBlobs: [{}],
  pythonTool: [{}],
  recordedModel: ['none.json', {}],
  replayHistories: [[], {}],
  s3Store: [{}],
  scriptedModel: [[], {}],
  startCodecServer: [{}],
  startRig: [{}],
  startServer: [{}],
  updateLock: [[], {}],
};
const WITHOUT_OPTIONS =
  `compareLock encryptionFromEnv epochMillis epochSeconds evaluateRouter findServer folderStore image
  imageSchema lexicalRouter readCatalog readEvalFile readLock redisChannel saveHistories`.split(/\s+/);

test.each(Object.entries(CALLS))('%s refuses an unknown option', async (name, args) => {
  const call = async () => all[name](...args.slice(0, -1), { ...args.at(-1), dryrun: true });
  await expect(call()).rejects.toThrow(/dryrun is no setting/);
});

test('every function is in one of the two lists', () => {
  const functions = Object.keys(all).filter((name) => /^[a-z]/.test(name) && name !== 'default');
  expect(functions.sort()).toEqual([...Object.keys(CALLS), ...WITHOUT_OPTIONS].sort());
});
