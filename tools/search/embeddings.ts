import { type Duration, toMs } from '../../contracts/rules/duration';
import { clip, messageOf } from '../../contracts/rules/text';
import { refuseUnknownSettings } from '../../util/options';
import { redactor } from '../../util/redact';

/** Turns texts into vectors. Make one with `localEmbeddings()` or `embeddings()`. */
export interface Embedder {
  /** Names the vector space: vectors of different models are never compared. */
  readonly model: string;
  /** One vector a text, in order and all of one length. */
  embed(texts: readonly string[], signal?: AbortSignal): Promise<number[][]>;
}

/** The options of `embeddings`. */
export interface EmbeddingsOptions {
  /** What comes before `/embeddings`, such as `http://localhost:11434/v1`. */
  baseURL: string;
  model: string;
  /** Sent as a bearer token. It is never taken from the environment. */
  apiKey?: string;
  /** Texts in one request. Default 64. */
  batchSize?: number;
  /** For one request. Default 30 s. */
  timeout?: Duration;
}

/** An embedder for any endpoint that speaks OpenAI's `/v1/embeddings`. It makes each request once and never retries. */
export function embeddings(options: EmbeddingsOptions): Embedder {
  refuseUnknownSettings(options, ['baseURL', 'model', 'apiKey', 'batchSize', 'timeout'], 'embeddings');
  const { baseURL, model, apiKey, batchSize = 64, timeout = '30s' } = options;
  const url = endpoint(baseURL);
  const timeoutMs = toMs(timeout, 'embeddings: timeout');
  const key = apiKey?.trim();
  if (!model) throw new Error('embeddings: model is missing. Give the name by which the endpoint knows it.');
  if (!Number.isInteger(batchSize) || batchSize < 1) throw new Error('embeddings: batchSize must be 1 or more.');

  function failure(problem: string): Error {
    // Servers echo keys, and so does fetch when a header is malformed. No `cause` is kept, for the same reason.
    const safe = redactor([key])(problem);
    return new Error(`Embedding with ${model} at ${url.origin}${url.pathname} failed: ${clip(safe, 500)}`);
  }

  async function request(input: readonly string[], signal: AbortSignal | undefined): Promise<number[][]> {
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model, input }),
        redirect: 'error',
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
      const body = await response.text();
      if (response.ok) return readVectors(body, input.length);
      // The body of a refused key often quotes a part of it.
      if (response.status === 401 || response.status === 403)
        throw new Error(`HTTP ${response.status}. Check apiKey, which the CLI reads from PERDURE_EMBEDDINGS_API_KEY.`);
      const hint = response.status === 404 ? ' Check the model, and baseURL, which usually ends in /v1.' : '';
      throw new Error(`HTTP ${response.status}.${hint} ${body}`);
    } catch (error) {
      signal?.throwIfAborted();
      throw failure(
        deadline.aborted
          ? `no answer in ${timeoutMs} ms. Raise timeout or lower batchSize (--embeddings-batch-size).`
          : messageOf(error),
      );
    }
  }

  return {
    model,
    async embed(texts, signal) {
      const vectors: number[][] = [];
      for (let from = 0; from < texts.length; from += batchSize) {
        for (const vector of await request(texts.slice(from, from + batchSize), signal)) vectors.push(vector);
      }
      if (vectors.some(({ length }) => length !== vectors[0]?.length)) throw failure('its vectors differ in length.');
      return vectors;
    },
  };
}

function endpoint(baseURL: string): URL {
  const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error("embeddings: baseURL must be an http or https URL, such as 'http://localhost:11434/v1'.");
  if (url.username || url.password) throw new Error('embeddings: baseURL holds a credential. Pass it as apiKey.');
  url.pathname = url.pathname.replace(/(\/embeddings)?\/*$/, '/embeddings');
  return url;
}

function readVectors(body: string, count: number): number[][] {
  let data: unknown;
  try {
    data = JSON.parse(body).data;
  } catch {
    throw new Error('the reply is no JSON object. Check that baseURL names an OpenAI-compatible API.');
  }
  if (!Array.isArray(data)) throw new Error(`the reply has no "data" list: ${body}`);
  if (data.length !== count) throw new Error(`the reply has ${data.length} vectors for ${count} texts.`);
  // The order of `data` is not promised, but some servers leave `index` out.
  const byIndex = new Map<unknown, unknown>(data.map((item, place) => [item?.index ?? place, item?.embedding]));
  return data.map((_, index) => {
    const vector = byIndex.get(index);
    if (Array.isArray(vector) && vector.length && vector.every(Number.isFinite)) return vector;
    throw new Error(`the reply has no list of numbers for text ${index}.`);
  });
}
