// Rewrites a SmolLM2 checkpoint as the GGUF file that llama.cpp reads. llama.cpp's own converter needs Python and
// PyTorch. The format: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
import { createWriteStream } from 'node:fs';
import { type FileHandle, open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** What `convert` reads from its folder. */
export const CHECKPOINT_FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];

interface Tensor {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const ALIGNMENT = 32;
const VALUE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const ELEMENT = { f32: 0, bf16: 30 };
const TOKEN = { normal: 1, control: 3 };
const TENSOR_NAMES: Record<string, string> = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const string = (text: string): Buffer => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padding = (bytes: number): Buffer => Buffer.alloc(-bytes & (ALIGNMENT - 1));

const whole = (value: number): Buffer[] => [u32(VALUE.u32), u32(value)];
const real = (value: number): Buffer[] => [u32(VALUE.f32), Buffer.from(Float32Array.of(value).buffer)];
const text = (value: string): Buffer[] => [u32(VALUE.string), string(value)];
const list = (type: number, items: Buffer[]): Buffer[] => [u32(VALUE.array), u32(type), u64(items.length), ...items];

export async function convert(folder: string, target: string): Promise<void> {
  const readJson = async (name: string) => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const config = await readJson('config.json');
  const { model, added_tokens: added } = await readJson('tokenizer.json');
  const tokens = Object.keys(model.vocab).sort((a, b) => model.vocab[a] - model.vocab[b]);
  const control = new Set(added.map(({ id }: { id: number }) => id));
  const metadata = Object.entries({
    'general.architecture': text('llama'),
    'llama.context_length': whole(config.max_position_embeddings),
    'llama.embedding_length': whole(config.hidden_size),
    'llama.feed_forward_length': whole(config.intermediate_size),
    'llama.block_count': whole(config.num_hidden_layers),
    'llama.attention.head_count': whole(config.num_attention_heads),
    'llama.attention.head_count_kv': whole(config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': real(config.rms_norm_eps),
    'llama.rope.freq_base': real(config.rope_theta),
    'tokenizer.ggml.model': text('gpt2'),
    'tokenizer.ggml.pre': text('smollm'),
    'tokenizer.ggml.tokens': list(VALUE.string, tokens.map(string)),
    'tokenizer.ggml.token_type': list(
      VALUE.i32,
      tokens.map((_, id) => u32(control.has(id) ? TOKEN.control : TOKEN.normal)),
    ),
    'tokenizer.ggml.merges': list(VALUE.string, model.merges.map(string)),
    'tokenizer.ggml.bos_token_id': whole(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': whole(config.eos_token_id),
    'tokenizer.ggml.add_bos_token': [u32(VALUE.bool), Buffer.of(0)],
  });

  const weights = await open(join(folder, 'model.safetensors'));
  try {
    const listBytes = Number((await read(weights, 0, 8)).readBigUInt64LE());
    const { __metadata__, ...listed } = JSON.parse((await read(weights, 8, listBytes)).toString());
    const tensors = Object.entries<Tensor>(listed);
    await pipeline(async function* () {
      yield header(metadata, tensors);
      for (const [name, { shape, data_offsets: range }] of tensors) {
        let data = await read(weights, 8 + listBytes + range[0], range[1] - range[0]);
        if (shape.length === 1) data = widen(data);
        if (/[qk]_proj/.test(name))
          data = interleave(data, shape[0] as number, config.hidden_size / config.num_attention_heads);
        yield data;
        yield padding(data.length);
      }
    }, createWriteStream(target));
  } finally {
    await weights.close();
  }
}

function header(metadata: [string, Buffer[]][], tensors: [string, Tensor][]): Buffer {
  let offset = 0;
  const descriptions = tensors.flatMap(([name, { dtype, shape, data_offsets: range }]) => {
    const [, layer, part = ''] = /^(?:model\.layers\.(\d+)\.)?(.*)\.weight$/.exec(name) ?? [];
    if (dtype !== 'BF16' || !TENSOR_NAMES[part]) throw new Error(`No SmolLM2 model has the ${dtype} tensor ${name}.`);
    const isVector = shape.length === 1;
    const description = [
      string(`${layer ? `blk.${layer}.` : ''}${TENSOR_NAMES[part]}.weight`),
      u32(shape.length),
      ...shape.toReversed().map(u64),
      u32(isVector ? ELEMENT.f32 : ELEMENT.bf16),
      u64(offset),
    ];
    const bytes = (range[1] - range[0]) * (isVector ? 2 : 1);
    offset += bytes + padding(bytes).length;
    return description;
  });
  const all = Buffer.concat([
    ...[Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(metadata.length)],
    ...metadata.flatMap(([key, value]) => [string(key), ...value]),
    ...descriptions,
  ]);
  return Buffer.concat([all, padding(all.length)]);
}

async function read(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new Error('model.safetensors is cut short.');
  return buffer;
}

/** llama.cpp wants norms in 32 bits, of which a bfloat16 is the upper half. */
function widen(data: Buffer): Buffer {
  return Buffer.from(Uint32Array.from({ length: data.length / 2 }, (_, i) => data.readUInt16LE(2 * i) << 16).buffer);
}

/** The checkpoint rotates the two halves of a head against each other, and llama.cpp rotates neighbouring rows. */
function interleave(data: Buffer, rows: number, headRows: number): Buffer {
  const rowBytes = data.length / rows;
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const inHead = row % headRows;
      const from = row - inHead + (inHead >> 1) + (inHead % 2) * (headRows / 2);
      return data.subarray(from * rowBytes, (from + 1) * rowBytes);
    }),
  );
}
