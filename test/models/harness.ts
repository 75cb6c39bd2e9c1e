import { anthropic } from '../../models/anthropic/anthropic';
import { openai } from '../../models/openai/openai';
import { type MockApi, type Provider, type Script, startMockApi } from '../support/mock-api';

export const PROVIDERS: Provider[] = ['anthropic', 'openai'];
export const makers = { anthropic, openai };

export const tool = (name, more = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object' },
  ...more,
});
export const user = (text, more = {}) => ({ role: 'user', text, ...more });
export const assistant = (...content) => ({ role: 'assistant', turn: 1, content });
export const call = (id, more = {}) => ({ type: 'call', id, name: 'ping', input: {}, ...more });
export const result = (id, value, more = {}) => ({ role: 'tool', call: id, result: value, ...more });

export function ask(model, request = {}, options = {}) {
  return model.reply(
    { spec: model.spec, instructions: 'Be brief.', tools: [tool('ping')], messages: [user('Go.')], ...request },
    { signal: new AbortController().signal, ...options },
  );
}

/** Starts the mock for one test file, and hides the providers' variables so that no real credential is in reach. */
export function useMock() {
  let api: MockApi;
  let models = 0;
  beforeAll(async () => {
    api = await startMockApi();
  });
  beforeEach(() => {
    for (const name of Object.keys(process.env)) if (/^(ANTHROPIC|OPENAI)_/.test(name)) delete process.env[name];
  });
  afterAll(() => api.close());
  return {
    api: () => api,
    scripted(provider: Provider, script: Script, options = {}) {
      const id = `model-${++models}`;
      const log = api.script(id, script);
      const model = makers[provider](id, { ...api.options(provider), ...options });
      return { model, log, ask: (request = {}, replyOptions = {}) => ask(model, request, replyOptions) };
    },
  };
}
