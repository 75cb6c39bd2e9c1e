import { execFile } from 'node:child_process';
import { createWriteStream, existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { messageOf } from '../../contracts/rules/text';
import { cacheFolder } from '../../util/cache-folder';
import { EXE, install } from '../../worker/server/find-program';
import { CHECKPOINT_FILES, convert } from './convert';

/** The smallest SmolLM2 that was trained to call tools. */
const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
const SMOLLM2 = /^HuggingFaceTB\/SmolLM2-[\w.]+-Instruct$/;

export interface ModelFile {
  name: string;
  path: string;
  /** Replaces the file's own chat template. */
  template?: string;
}

/** The model that PERDURE_LOCAL_MODEL names, or the default. It is downloaded and converted once for each user. */
export async function fetchModel(llamaServer: string): Promise<ModelFile> {
  const name = process.env.PERDURE_LOCAL_MODEL || DEFAULT_MODEL;
  if (name.endsWith('.gguf') && existsSync(name)) return { name, path: resolve(name) };
  if (!SMOLLM2.test(name))
    throw new Error(
      `PERDURE_LOCAL_MODEL is ${name}. Set it to the path of a .gguf file that exists, or to a name such as ${DEFAULT_MODEL}.`,
    );
  const path = join(cacheFolder(), 'models', `${name.replace('/', '--')}-Q8_0.gguf`);
  if (!existsSync(path)) {
    console.error(`Downloading ${name} into ${dirname(path)}. This happens once.`);
    await install(async (folder) => {
      for (const file of CHECKPOINT_FILES) await download(`${name}/resolve/main/${file}`, join(folder, file));
      console.error('Converting it for llama.cpp...');
      const [whole, quantized] = [join(folder, 'whole.gguf'), join(folder, 'quantized.gguf')];
      await convert(folder, whole);
      await promisify(execFile)(join(dirname(llamaServer), `llama-quantize${EXE}`), [whole, quantized, 'Q8_0']);
      return quantized;
    }, path);
  }
  return { name, path, template: join(__dirname, 'smollm2.jinja') };
}

async function download(source: string, target: string): Promise<void> {
  try {
    const { ok, status, headers, body } = await fetch(
      `${process.env.HF_ENDPOINT || 'https://huggingface.co'}/${source}`,
    );
    if (!ok || !body) throw new Error(`the server answered ${status}`);
    const total = Number(headers.get('content-length'));
    await pipeline(body, withProgress(total), createWriteStream(target));
  } catch (error) {
    throw new Error(
      `${source} could not be downloaded: ${messageOf(error)}. Check the network, or set PERDURE_LOCAL_MODEL to a .gguf file.`,
    );
  }
}

/** Prints a line for each 200 MB. */
function withProgress(total: number) {
  const megabytes = (bytes: number): number => Math.round(bytes / 1e6);
  return async function* (chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let [done, shown] = [0, 0];
    for await (const chunk of chunks) {
      done += chunk.length;
      if (done - shown >= 200e6) {
        shown = done;
        console.error(`  ${megabytes(done)}${total ? ` of ${megabytes(total)}` : ''} MB`);
      }
      yield chunk;
    }
  };
}
