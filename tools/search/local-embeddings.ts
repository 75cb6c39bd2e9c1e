import { join } from 'node:path';
import { messageOf } from '../../contracts/rules/text';
import { cacheFolder } from '../../util/cache-folder';
import { loadPeer } from '../../util/load-peer';
import { refuseUnknownSettings } from '../../util/options';
import type { Embedder } from './embeddings';

/** The options of `localEmbeddings`. */
export interface LocalEmbeddingsOptions {
  /**
   * A mean-pooled sentence model with `onnx/model_quantized.onnx`: its name on Hugging Face, or the absolute path of
   * its folder. Default `Xenova/all-MiniLM-L6-v2`.
   */
  model?: string;
}

/** The part of Transformers.js that is used. Its own declarations need the DOM's types. */
interface Transformers {
  env: { cacheDir: string; remoteHost: string };
  pipeline(task: 'feature-extraction', model: string, options: object): Promise<Extractor>;
}
type Extractor = (text: string, options: object) => Promise<{ data: Float32Array }>;

/** By model, so that a router and a search tool hold one copy. */
const extractors = new Map<string, Promise<Extractor>>();

/** An embedder that runs in this process, with no API key and no server. Its first use downloads the model. */
export function localEmbeddings(options: LocalEmbeddingsOptions = {}): Embedder {
  refuseUnknownSettings(options, ['model'], 'localEmbeddings');
  const { model = 'Xenova/all-MiniLM-L6-v2' } = options;
  if (typeof model !== 'string' || !model.trim())
    throw new Error('localEmbeddings: model must be a name on Hugging Face, or the absolute path of a folder.');
  // ONNX Runtime otherwise reports its use to Microsoft.
  process.env.ORT_DISABLE_TELEMETRY ??= '1';
  const library = loadPeer<Transformers>('@huggingface/transformers', 'localEmbeddings');

  return {
    model,
    async embed(texts, signal) {
      if (!extractors.has(model)) extractors.set(model, load(library, model));
      const extract = await unlessAborted(extractors.get(model) as Promise<Extractor>, signal);
      const vectors: number[][] = [];
      // One at a time: in a batch, 8-bit arithmetic makes a vector depend on its neighbours, and the event loop waits.
      for (const text of texts) {
        signal?.throwIfAborted();
        vectors.push([...(await extract(text, { pooling: 'mean', normalize: true })).data]);
      }
      return vectors;
    },
  };
}

async function load({ env, pipeline }: Transformers, model: string): Promise<Extractor> {
  // The option `cache_dir` is not enough: with it, the library asks the hub about files that it already has.
  env.cacheDir = join(cacheFolder(), 'embeddings');
  env.remoteHost = process.env.HF_ENDPOINT || env.remoteHost;
  try {
    // More threads would spin on cores that the worker needs.
    return await pipeline('feature-extraction', model, { dtype: 'q8', session_options: { intraOpNumThreads: 1 } });
  } catch (error) {
    extractors.delete(model);
    throw new Error(
      `The embedding model ${model} could not be loaded: ${messageOf(error)}\n` +
        `Check the name and the network, or give the model's folder. Downloads are kept in ${env.cacheDir}.`,
    );
  }
}

/** A download goes on for the next caller when this one stops waiting. */
function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
