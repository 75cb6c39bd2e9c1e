import { messageOf } from '../../contracts/rules/text';
import { loadPeer } from '../../util/load-peer';
import { requireKey } from '../failure';
import { ModelError } from '../model';

export const KEY_VARIABLE = 'OPENAI_API_KEY';

interface Endpoint {
  create(body: never, options: never): PromiseLike<unknown>;
}

/** The methods that are called. `OpenAI` and `AzureOpenAI` have them. */
export interface OpenAIClient {
  baseURL?: string;
  chat: { completions: Endpoint };
  responses?: Endpoint;
}

/** A client for one request. It calls `heard` for any bytes, since the SDK hides the comments that keep a queued stream alive. */
export function connect(
  { apiKey, baseURL }: { apiKey?: string; baseURL?: string },
  label: string,
  heard: () => void,
): OpenAIClient {
  // The environment's key and account belong to the environment's address, never to one that the code names.
  const key = apiKey || (baseURL ? undefined : process.env[KEY_VARIABLE]);
  const keyless = !key && (baseURL ?? process.env.OPENAI_BASE_URL);
  const credentials = keyless
    ? { apiKey: 'no-key-is-sent', defaultHeaders: { Authorization: null } }
    : { apiKey: requireKey(key, KEY_VARIABLE, label) };

  class Client extends loadSdk(label).OpenAI {
    // Older vLLM puts an error's fields at the top of the body, and Gemini in a list. The SDK would lose them.
    protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
      const [fields] = [body].flat() as [object];
      return super.makeStatusError(status, fields && { error: fields, ...fields }, text, headers);
    }
  }
  return new Client({
    ...credentials,
    ...(baseURL && { baseURL, organization: null, project: null }),
    adminAPIKey: null,
    async fetch(url, init) {
      const response = await fetch(url, init);
      const listener = new TransformStream({
        transform(bytes, controller) {
          heard();
          controller.enqueue(bytes);
        },
      });
      return response.ok ? new Response(response.body?.pipeThrough(listener), response) : response;
    },
  });
}

function loadSdk(label: string): typeof import('openai') {
  try {
    return loadPeer('openai', label);
  } catch (error) {
    throw new ModelError(messageOf(error), { retryable: false });
  }
}
