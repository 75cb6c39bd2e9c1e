import { explainFailure, requireKey } from './failure';
import { type Model, ModelError } from './model';
import { type Chunk, readOpenAIReply } from './openai-reply';
import { OPENAI, type OpenAISettings, openaiRequest } from './openai-request';
import { checkArguments, labelOf, type ModelOptions, readOptions } from './options';

const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
const TOKEN_FIELDS = ['max_tokens', 'max_completion_tokens'] as const;
const KEY_VARIABLE = 'OPENAI_API_KEY';
const OPENAI_OWN_ID = /^(ft:)?(gpt-\d|chatgpt-|o\d)/;

/** The one method that is called. `OpenAI` and `AzureOpenAI` have it. */
interface OpenAIClient {
  chat: { completions: { create(body: never, options: never): PromiseLike<unknown> } };
}

export interface OpenAIOptions extends ModelOptions {
  /** Your own SDK client, for Azure, a proxy or more headers. Its retries are not used. */
  client?: OpenAIClient;
  /** Sent as `reasoning_effort`. */
  effort?: (typeof EFFORTS)[number];
  /** The field that carries `maxTokens`. Default: `max_tokens` for another maker's model behind a base URL. */
  maxTokensField?: (typeof TOKEN_FIELDS)[number];
}

/** A model behind Chat Completions: OpenAI's, or with `baseURL` that of Ollama, vLLM or llama.cpp. */
export function openai(id: string, options: OpenAIOptions = {}): Model {
  checkArguments(OPENAI, id, options);
  // OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores its successor.
  const local = Boolean(options.baseURL ?? process.env.OPENAI_BASE_URL) && !OPENAI_OWN_ID.test(id);
  const { effort, maxTokensField = local ? 'max_tokens' : 'max_completion_tokens' } = options;
  const { spec, idleMs } = readOptions(
    {
      name: OPENAI,
      options: { effort: EFFORTS, maxTokensField: TOKEN_FIELDS },
      reserved: ['model', 'messages', 'tools', 'stream', 'n', ...TOKEN_FIELDS],
      maxTokens: local ? 4096 : 16_384,
      contextWindow: local ? 32_768 : 128_000,
      settings: { maxTokensField, effort } satisfies OpenAISettings,
    },
    id,
    options,
  );
  const label = labelOf(spec);
  let { client } = options;
  if (client !== undefined && typeof client?.chat?.completions?.create !== 'function')
    throw new Error(`${label}: client must be an OpenAI SDK client, which has chat.completions.create().`);

  return {
    spec,
    async reply(request, { signal, onText }) {
      // This SDK has no timeout for a stream's body.
      const stalled = new AbortController();
      const giveUp = (): void => stalled.abort(new Error(`the request timed out after ${idleMs} ms of silence.`));
      const watchdog = setTimeout(giveUp, idleMs);
      async function* watched(chunks: unknown): AsyncIterable<Chunk> {
        for await (const chunk of chunks as AsyncIterable<Chunk>) {
          watchdog.refresh();
          yield chunk;
        }
      }
      try {
        client ??= connect(options, label);
        const body = openaiRequest(request);
        const sending = { signal: AbortSignal.any([signal, stalled.signal]), maxRetries: 0, timeout: idleMs };
        // Loading the SDK and rendering are not the server's silence.
        watchdog.refresh();
        const chunks = await client.chat.completions.create(body as never, sending as never);
        return await readOpenAIReply(watched(chunks), body, onText);
      } catch (error) {
        signal.throwIfAborted();
        return explainFailure(stalled.signal.reason ?? error, {
          spec: request.spec,
          keyVariable: KEY_VARIABLE,
          client,
        });
      } finally {
        clearTimeout(watchdog);
      }
    },
  };
}

function connect({ apiKey, baseURL }: OpenAIOptions, label: string): OpenAIClient {
  // The environment's key and account belong to the environment's address, never to one that the code names.
  const key = apiKey || (baseURL ? undefined : process.env[KEY_VARIABLE]);
  const keyless = !key && (baseURL ?? process.env.OPENAI_BASE_URL);
  const credentials = keyless
    ? { apiKey: 'no-key-is-sent', defaultHeaders: { Authorization: null } }
    : { apiKey: requireKey(key, KEY_VARIABLE, label) };

  class Client extends loadSdk(label).OpenAI {
    // Older vLLM puts an error's fields at the top of the body, where the SDK would lose them.
    protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
      return super.makeStatusError(status, body && { error: body, ...body }, text, headers);
    }
  }
  return new Client({
    ...credentials,
    ...(baseURL && { baseURL, organization: null, project: null }),
    adminAPIKey: null,
  });
}

function loadSdk(label: string): typeof import('openai') {
  try {
    require.resolve('openai');
  } catch {
    throw new ModelError(`${label} needs a package that is not installed. Run: npm install openai@6`, {
      retryable: false,
    });
  }
  return require('openai') as typeof import('openai');
}
