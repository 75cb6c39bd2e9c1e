import { z } from 'zod';
import { type Fields, settings } from '../../util/option-schemas';
import { parseOptions } from '../../util/options';
import { createModel } from '../create-model';
import { type Model, ModelError } from '../model';
import { labelFor, MODEL_OPTIONS, type ModelOptions, toSpec } from '../options';
import { untilSilent } from '../silence';
import { readChatReply } from './chat-reply';
import { chatRequest } from './chat-request';
import { connect, KEY_VARIABLE, type OpenAIClient } from './connect';
import { defaultApi, defaultSizes, defaultTokensField, OPENAI_ADDRESS } from './defaults';
import { readResponsesReply } from './responses-reply';
import { responsesRequest } from './responses-request';
import { OPENAI, type OpenAISettings } from './settings';

const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
const TOKEN_FIELDS = ['max_tokens', 'max_completion_tokens'] as const;

/** The options of `openai`. */
export interface OpenAIOptions extends ModelOptions {
  /** Default: `responses` for OpenAI's own host, unless another option needs Chat Completions; else `chat`. */
  api?: 'chat' | 'responses';
  /** Your own SDK client, for Azure, a proxy or more headers. Its retries are not used. */
  client?: OpenAIClient;
  /** How hard the model reasons. */
  effort?: (typeof EFFORTS)[number];
  /** The Chat Completions field that carries `maxTokens`. Default: `max_tokens` for another maker's model. */
  maxTokensField?: (typeof TOKEN_FIELDS)[number];
}

const OPTIONS = settings({
  ...MODEL_OPTIONS,
  api: z.enum(['chat', 'responses']).optional(),
  client: z
    .custom<OpenAIClient>(
      (client) => typeof Object(client).chat?.completions?.create === 'function',
      'must be an OpenAI SDK client, which has chat.completions.create()',
    )
    .optional(),
  effort: z.enum(EFFORTS).optional(),
  maxTokensField: z.enum(TOKEN_FIELDS).optional(),
} satisfies Fields<OpenAIOptions>);

const APIS = {
  chat: {
    reserved: ['messages', 'n', ...TOKEN_FIELDS],
    endpoint: (client: OpenAIClient) => client.chat.completions,
    render: chatRequest,
    read: readChatReply,
  },
  responses: {
    reserved: [
      'input',
      'instructions',
      'store',
      'previous_response_id',
      'max_output_tokens',
      'messages',
      ...TOKEN_FIELDS,
    ],
    endpoint: (client: OpenAIClient) => client.responses,
    render: responsesRequest,
    read: readResponsesReply,
  },
};

/**
 * A model of OpenAI's, or with `baseURL` one behind a compatible server, such as Ollama, vLLM, Groq or OpenRouter.
 *
 * - It needs the package `openai`, version 6 or 7.
 * - With the Responses API nothing is stored at OpenAI. Its encrypted reasoning is kept in the run and sent back.
 * - A tool's name over 64 characters is shortened and mapped back. A pattern that some servers cannot compile, or a
 *   length over 1,000, moves into the description. Calls are still checked against the whole schema.
 * - Calls without ids or indexes, an id streamed twice, content in parts, arguments encoded twice and `null` for no
 *   arguments are all read. A draft inside `<think>` is no part of an answer. Reasoning goes back to its own model.
 * - Where a server reports no usage, it is estimated at four characters a token and 1,000 tokens an image.
 * - When a server refuses a request and names the cause, the worker mends it and remembers. It leaves out an image or a
 *   PDF and tells the model, moves a schema's constraints into descriptions, lowers `maxTokens`, puts a short reply
 *   between a tool's message and a user's, adds an empty `reasoning_content`, or, unless `effort` is set, switches off
 *   reasoning that cannot go with tools.
 */
export function openai(id: string, given: OpenAIOptions = {}): Model {
  const label = labelFor(OPENAI, id, given);
  const options = parseOptions(OPTIONS, given, label);
  const addressNow = (): string => options.baseURL ?? (process.env.OPENAI_BASE_URL || OPENAI_ADDRESS);
  const address = options.client ? (options.client.baseURL ?? 'https://client.invalid') : addressNow();
  const {
    api = defaultApi(address, options),
    maxTokensField = defaultTokensField(id, addressNow()),
    effort,
    idleTimeout,
  } = options;
  const spec = toSpec(
    {
      provider: OPENAI,
      id,
      address,
      reserved: ['model', 'tools', 'stream', ...APIS[api].reserved],
      ...defaultSizes(id, address),
      settings: { api, maxTokensField, effort } satisfies OpenAISettings,
    },
    options,
  );
  // The run's plan chooses, and may be older than this model.
  const apiOf = ({ settings: pinned }: typeof spec) => {
    // A file of variables may be loaded after the model is defined, and name a server that has no Responses API.
    const hasMoved = !options.api && !options.client && addressNow() !== address;
    return APIS[hasMoved ? 'chat' : ((pinned as OpenAISettings).api ?? 'chat')];
  };
  let { client } = options;
  return createModel(spec, {
    key: `${KEY_VARIABLE} on the worker, or the apiKey or client option`,
    client: () => client,
    render: (request) => apiOf(request.spec).render(request),
    send(body, request, { signal: cancelled, ...watchers }) {
      const { endpoint, read } = apiOf(request.spec);
      const events = untilSilent<never>(idleTimeout, cancelled, async (signal, heard) => {
        client = options.client ?? connect(options, label, heard);
        // Loading the SDK is not the server's silence.
        heard();
        const stream = await endpoint(client)?.create(
          body as never,
          { signal, maxRetries: 0, timeout: idleTimeout } as never,
        );
        if (stream) return stream as AsyncIterable<never>;
        throw new ModelError(`${label}: the client has no responses.create(). Set api: 'chat'.`, { retryable: false });
      });
      return read(events, body, watchers);
    },
  });
}
