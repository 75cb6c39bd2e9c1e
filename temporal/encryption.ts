// The stored format, which can never change:
//   metadata  encoding: ENCODING, encryption-key-id: the key's id
//   data      12-byte nonce | ciphertext | 16-byte tag, with "ENCODING:id" as associated data
//   plaintext 4-byte big-endian length | the payload's metadata as JSON, values in base64 | the payload's data

import { createCipheriv, createDecipheriv, createSecretKey, type KeyObject, randomBytes } from 'node:crypto';
import type { Payload, PayloadCodec } from '@temporalio/common';
import { refuseUnknownSettings } from '../util/options';

/** The options of `encryption`. */
export interface EncryptionOptions {
  /** The key that encrypts. An id is up to 32 letters, digits, `.`, `-` and `_`, and is stored in the clear. */
  keyId: string;
  /** Keys of 32 bytes, as bytes or base64. Keep an old one for as long as anything it encrypted is stored. */
  keys: Record<string, string | Uint8Array>;
}

const ENCODING = 'binary/perdure-aes-256-gcm-v1';
const KEY_ID = 'encryption-key-id';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
// Too short to be a key, so a key put in an id's place is refused before anything can store or print it.
const ID = /^[\w.-]{1,32}$/;
const ID_RULE = 'A key id is 1 to 32 letters, digits, dots, dashes and underscores';
const MAKE_KEY = 'Make one with: openssl rand -base64 32';

/**
 * A payload codec that encrypts with AES-256-GCM. Payloads that it did not encrypt are decoded as they are. The stored
 * format:
 *
 * - Metadata: `encoding` is `binary/perdure-aes-256-gcm-v1`, and `encryption-key-id` is the id.
 * - Data: a 12-byte nonce, the ciphertext and a 16-byte tag. The associated data is `ENCODING:ID`.
 * - Plaintext: the length of the next part in 4 big-endian bytes; the payload's own metadata as JSON, with values in
 *   base64; its data.
 */
export function encryption(options: EncryptionOptions): PayloadCodec {
  refuseUnknownSettings(options, ['keyId', 'keys'], 'encryption');
  const { keyId, keys } = options;
  const ring = new Map(Object.entries(keys ?? {}).map(([id, key]) => [id, readKey(id, key)]));
  if (!ID.test(keyId ?? '')) throw new Error(`keyId must name one of the encryption keys. ${ID_RULE}.`);
  const current = ring.get(keyId);
  if (!current)
    throw new Error(`There is no encryption key "${keyId}". Add it to keys, or set keyId to one that is there.`);
  return {
    encode: async (payloads) => payloads.map((payload) => seal(payload, keyId, current)),
    decode: async (payloads) =>
      payloads.map((payload) => (text(payload.metadata?.encoding) === ENCODING ? open(payload, ring) : payload)),
  };
}

/** Reads PERDURE_ENCRYPTION_KEYS, which is `id:base64,id:base64`. The first key encrypts. */
export function encryptionFromEnv(env: Record<string, string | undefined> = process.env): PayloadCodec | undefined {
  if (!env.PERDURE_ENCRYPTION_KEYS) return undefined;
  const keys = new Map<string, string>();
  for (const [index, entry] of env.PERDURE_ENCRYPTION_KEYS.split(',').entries()) {
    const [id = '', key, ...rest] = entry.trim().split(':');
    if (!ID.test(id) || key === undefined || rest.length > 0) {
      throw new Error(`Entry ${index + 1} of PERDURE_ENCRYPTION_KEYS must have the form id:base64. ${ID_RULE}.`);
    }
    if (keys.has(id)) throw new Error(`PERDURE_ENCRYPTION_KEYS has the id "${id}" twice. Give each key its own.`);
    keys.set(id, key);
  }
  const [keyId = ''] = keys.keys();
  return encryption({ keyId, keys: Object.fromEntries(keys) });
}

/** Temporal's own error for a payload that it cannot read names neither the cause nor the remedy. */
const NO_KEYS: PayloadCodec = {
  encode: async (payloads) => payloads,
  async decode(payloads) {
    const sealed = payloads.find(({ metadata }) => metadata?.[KEY_ID] && text(metadata.encoding) === ENCODING);
    if (!sealed) return payloads;
    const name = JSON.stringify(text(sealed.metadata?.[KEY_ID]).slice(0, 32));
    throw new Error(
      `A payload needs the encryption key ${name}, and this process has none. Set PERDURE_ENCRYPTION_KEYS, or the encryption option.`,
    );
  },
};

export function dataConverterFor(codec: PayloadCodec | undefined): { payloadCodecs: PayloadCodec[] } {
  return { payloadCodecs: [codecOrRefusal(codec)] };
}

/** With no codec, one that refuses an encrypted payload in plain words. */
export function codecOrRefusal(codec: PayloadCodec | undefined): PayloadCodec {
  return codec ?? NO_KEYS;
}

function readKey(id: string, key: string | Uint8Array): KeyObject {
  if (!ID.test(id)) throw new Error(`One of the encryption keys has a bad id. ${ID_RULE}.`);
  if (!key) throw new Error(`The encryption key "${id}" has no value. ${MAKE_KEY}`);
  // Buffer skips what is not base64, which would turn a passphrase into a weak key.
  if (typeof key === 'string' ? !/^[\w+/-]+={0,2}$/.test(key.trim()) : !ArrayBuffer.isView(key)) {
    throw new Error(`The encryption key "${id}" is neither base64 nor bytes. ${MAKE_KEY}`);
  }
  const bytes = typeof key === 'string' ? Buffer.from(key, 'base64') : key;
  if (bytes.byteLength !== 32) {
    throw new Error(`The encryption key "${id}" has ${bytes.byteLength} bytes and needs 32. ${MAKE_KEY}`);
  }
  return createSecretKey(bytes);
}

function seal({ metadata, data }: Payload, id: string, key: KeyObject): Payload {
  const header = Buffer.from(
    JSON.stringify(mapValues(metadata ?? {}, (value) => Buffer.from(value).toString('base64'))),
  );
  const length = Buffer.alloc(4);
  length.writeUInt32BE(header.length);
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(associatedData(id));
  const sealed = [length, header, data ?? new Uint8Array()].map((part) => cipher.update(part));
  return {
    metadata: { encoding: Buffer.from(ENCODING), [KEY_ID]: Buffer.from(id) },
    data: Buffer.concat([nonce, ...sealed, cipher.final(), cipher.getAuthTag()]),
  };
}

function open({ metadata, data }: Payload, ring: Map<string, KeyObject>): Payload {
  const id = text(metadata?.[KEY_ID]);
  const key = ring.get(id);
  if (!key) {
    const have = [...ring.keys()].join(', ');
    const name = JSON.stringify(id.slice(0, 32));
    throw new Error(`A payload needs the encryption key ${name}, and this process has only: ${have}. Add that key.`);
  }
  const plain = decrypt(data ?? new Uint8Array(), id, key);
  const dataStart = 4 + plain.readUInt32BE(0);
  const header: Record<string, string> = JSON.parse(plain.toString('utf8', 4, dataStart));
  return { metadata: mapValues(header, (value) => Buffer.from(value, 'base64')), data: plain.subarray(dataStart) };
}

function decrypt(sealed: Uint8Array, id: string, key: KeyObject): Buffer {
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(associatedData(id)).setAuthTag(sealed.subarray(-TAG_BYTES));
    const plain = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
    decipher.final();
    return plain;
  } catch {
    throw new Error(
      `The encryption key "${id}" does not open a payload stored under that id. ` +
        'Restore the key that the id had then. If it is the same, the payload is damaged.',
    );
  }
}

const associatedData = (id: string): Buffer => Buffer.from(`${ENCODING}:${id}`);
const text = (bytes: Uint8Array | undefined): string => Buffer.from(bytes ?? []).toString();

function mapValues<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}
