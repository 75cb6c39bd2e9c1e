import { isJsonObject, type JsonObject } from '../contracts/json';
import { type AnthropicEvent, readAnthropicReply } from './anthropic-reply';
import { ANTHROPIC, type AnthropicSettings, anthropicRequest } from './anthropic-request';
import { explainFailure, requireKey } from './failure';
import type { Model } from './model';
import { checkArguments, labelOf, type ModelOptions, readOptions } from './options';
import { listingOf } from './prices';

const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
const KEY_VARIABLE = 'ANTHROPIC_API_KEY';

/** The one method that is called. `Anthropic`, `AnthropicBedrock` and `AnthropicVertex` have it, in any version. */
interface AnthropicClient {
  messages: { create(body: never, options: never): PromiseLike<unknown> };
}

export interface AnthropicOptions extends ModelOptions {
  /** Your own SDK client, for Bedrock, Vertex, a profile, a proxy or beta headers. Its retries are not used. */
  client?: AnthropicClient;
  /** Prompt caching: on for five minutes by default. `'1h'` costs more to write and suits slow tools and approvals. */
  cache?: boolean | '5m' | '1h';
  effort?: (typeof EFFORTS)[number];
  /** Tools that Anthropic runs, as its API defines them, such as `{ type: 'web_search_20250305', name: 'web_search' }`. */
  serverTools?: JsonObject[];
}

/** A Claude model. Nothing is loaded and no key is read before its first request. */
export function anthropic(id: string, options: AnthropicOptions = {}): Model {
  checkArguments(ANTHROPIC, id, options);
  const { cache = true, effort, serverTools } = options;
  const { price, contextWindow = 200_000 } = listingOf(id, cache === '1h');
  const settings: AnthropicSettings = { cache: cache === true ? '5m' : cache || undefined, effort, serverTools };
  const { spec, idleMs } = readOptions(
    {
      name: ANTHROPIC,
      options: { cache: [true, false, '5m', '1h'], effort: EFFORTS, serverTools: undefined },
      reserved: ['model', 'messages', 'system', 'tools', 'stream', 'max_tokens', 'cache_control'],
      maxTokens: 32_000,
      contextWindow,
      price,
      settings,
    },
    id,
    options,
  );
  const label = labelOf(spec);
  if (serverTools && !(Array.isArray(serverTools) && serverTools.every((tool) => isJsonObject(tool) && tool.type)))
    throw new Error(`${label}: serverTools must be a list of tool definitions, each with a type.`);
  let { client } = options;
  if (client !== undefined && typeof client?.messages?.create !== 'function')
    throw new Error(`${label}: client must be an Anthropic SDK client, which has messages.create().`);

  return {
    spec,
    async reply(request, { signal, onText }) {
      try {
        client ??= connect(options, label);
        // The SDK watches for silence itself, because only it sees the pings sent during long thinking.
        const sending = { signal, maxRetries: 0, timeout: idleMs, streamIdleTimeout: idleMs };
        const events = await client.messages.create(anthropicRequest(request) as never, sending as never);
        return await readAnthropicReply(events as AsyncIterable<AnthropicEvent>, onText);
      } catch (error) {
        signal.throwIfAborted();
        return explainFailure(error, { spec: request.spec, keyVariable: KEY_VARIABLE, client });
      }
    },
  };
}

function connect({ apiKey, baseURL }: AnthropicOptions, label: string): AnthropicClient {
  // An explicit credential stops the SDK from taking one, and an address, from whatever profile is on the disk.
  const key = apiKey || process.env[KEY_VARIABLE];
  const secret = requireKey(key || process.env.ANTHROPIC_AUTH_TOKEN, KEY_VARIABLE, label);
  const { Anthropic } = require('@anthropic-ai/sdk') as typeof import('@anthropic-ai/sdk');
  return new Anthropic({ baseURL, ...(key ? { apiKey: secret } : { authToken: secret }) });
}
