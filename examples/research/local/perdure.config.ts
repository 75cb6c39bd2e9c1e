// The research agent on the local model that `npm start -- --local` and `npm run live` serve.
import { type Config, openai } from 'perdure';
import { researchAgent } from '../agent';

const { LOCAL_MODEL = 'local', LOCAL_MODEL_URL = 'http://127.0.0.1:8080/v1' } = process.env;

const model = openai(LOCAL_MODEL, {
  baseURL: LOCAL_MODEL_URL,
  contextWindow: 8192,
  maxTokens: 400,
  // With no GPU, reading a long prompt can take minutes.
  idleTimeout: '20m',
  price: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  extra: { temperature: 0 },
});

export default { agents: [researchAgent(model)] } satisfies Config;
