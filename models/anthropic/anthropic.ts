import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../contracts/rules/json';
import { type Fields, settings } from '../../util/option-schemas';
import { parseOptions } from '../../util/options';
import { createModel } from '../create-model';
import { requireKey } from '../failure';
import { listingOf } from '../listings';
import type { Model } from '../model';
import { labelFor, MODEL_OPTIONS, type ModelOptions, toSpec } from '../options';
import { type AnthropicEvent, readAnthropicReply } from './reply';
import { ANTHROPIC, type AnthropicSettings, anthropicRequest } from './request';

const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
const KEY_VARIABLE = 'ANTHROPIC_API_KEY';

/** The one method that is called. `Anthropic`, `AnthropicBedrock` and `AnthropicVertex` have it, in any version. */
interface AnthropicClient {
  baseURL?: string;
  messages: { create(body: never, options: never): PromiseLike<unknown> };
}

/** The options of `anthropic`. */
export interface AnthropicOptions extends ModelOptions {
  /** Your own SDK client, for Bedrock, Vertex, a profile, a proxy or beta headers. Its retries are not used. */
  client?: AnthropicClient;
  /** Prompt caching: on for five minutes by default. `'1h'` costs more to write and suits slow tools and approvals. */
  cache?: boolean | '5m' | '1h';
  /** How hard the model reasons. Default: the model's own. */
  effort?: (typeof EFFORTS)[number];
  /**
   * Tools that Anthropic runs, as its API defines them, such as `{ type: 'web_search_20250305', name: 'web_search' }`.
   * They are stored in history, so put no secret in them.
   */
  serverTools?: JsonObject[];
}

const OPTIONS = settings({
  ...MODEL_OPTIONS,
  client: z
    .custom<AnthropicClient>(
      (client) => typeof Object(client).messages?.create === 'function',
      'must be an Anthropic SDK client, which has messages.create()',
    )
    .optional(),
  cache: z.literal([true, false, '5m', '1h']).default(true),
  effort: z.enum(EFFORTS).optional(),
  serverTools: z
    .custom<JsonObject[]>(
      (tools) => Array.isArray(tools) && tools.every((tool) => isJsonObject(tool) && tool.type),
      'must be a list of tool definitions, each with a type',
    )
    .optional(),
} satisfies Fields<AnthropicOptions>);

/** A Claude model. No SDK is loaded and no API key is read before its first request. */
export function anthropic(id: string, given: AnthropicOptions = {}): Model {
  const label = labelFor(ANTHROPIC, id, given);
  const options = parseOptions(OPTIONS, given, label);
  const { cache, effort, serverTools, baseURL, idleTimeout } = options;
  let { client } = options;
  const providerId = id.includes('anthropic.') ? 'aws' : ANTHROPIC;
  const { price, contextWindow = 200_000 } = listingOf(id, { providerId, hourCache: cache === '1h' });
  const spec = toSpec(
    {
      provider: ANTHROPIC,
      id,
      address: client?.baseURL ?? baseURL ?? (process.env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com'),
      reserved: ['model', 'messages', 'system', 'tools', 'stream', 'max_tokens', 'cache_control'],
      maxTokens: 32_000,
      contextWindow,
      price,
      settings: { cache: cache === true ? '5m' : cache || undefined, effort, serverTools } satisfies AnthropicSettings,
    },
    options,
  );
  return createModel(spec, {
    key: `${KEY_VARIABLE} on the worker, or the apiKey or client option`,
    client: () => client,
    render: anthropicRequest,
    async send(body, _, { signal, ...watchers }) {
      client ??= connect(options, label);
      // The SDK watches for silence itself, because only it sees the pings sent during long thinking.
      const sending = { signal, maxRetries: 0, timeout: idleTimeout, streamIdleTimeout: idleTimeout };
      const events = await client.messages.create(body as never, sending as never);
      return readAnthropicReply(events as AsyncIterable<AnthropicEvent>, watchers);
    },
  });
}

function connect({ apiKey, baseURL }: AnthropicOptions, label: string): AnthropicClient {
  // An explicit credential stops the SDK from taking one, and an address, from whatever profile is on the disk.
  const key = apiKey || process.env[KEY_VARIABLE];
  const secret = requireKey(key || process.env.ANTHROPIC_AUTH_TOKEN, KEY_VARIABLE, label);
  const { Anthropic } = require('@anthropic-ai/sdk') as typeof import('@anthropic-ai/sdk');
  return new Anthropic({ baseURL, ...(key ? { apiKey: secret } : { authToken: secret }) });
}
