import { defaultPayloadConverter as converter } from '@temporalio/common';
import fc from 'fast-check';
import { encryption, encryptionFromEnv } from '../../temporal/encryption.js';

const OLD = Buffer.alloc(32, 1).toString('base64');
const NEW = Buffer.alloc(32, 2).toString('base64');
const old = encryption({ keyId: 'old', keys: { old: OLD } });
const plain = converter.toPayload('a marker');
const opened = async (codec, payload) => converter.fromPayload((await codec.decode([payload]))[0]);

test('a payload stored by the first release still opens', async () => {
  const stored = {
    metadata: { encoding: Buffer.from('binary/perdure-aes-256-gcm-v1'), 'encryption-key-id': Buffer.from('old') },
    data: Buffer.from(
      'P3J8IxzdhaLuyRj77aZUZbVRmbjNwBMFGDnQDButEfpR+/Cqofj1LahuHwAnLbK+R2E6g3nvmORc2g4bcnCqEeFVBxvqfXEJ8jPu8hjEJUWszA==',
      'base64',
    ),
  };
  expect(await opened(old, stored)).toEqual({ kept: 'for ever' });
});

test('any payload comes back as it was', async () => {
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  const payloads = fc.array(fc.record({ metadata: fc.dictionary(fc.string(), bytes), data: bytes }));
  await fc.assert(
    fc.asyncProperty(payloads, async (given) => expect(await old.decode(await old.encode(given))).toEqual(given)),
  );
  expect(await opened(old, (await old.encode([converter.toPayload(undefined)]))[0])).toBeUndefined();
});

test('neither data nor metadata shows, and equal payloads look different', async () => {
  const [one, two] = await old.encode(
    [plain, plain].map(({ data, metadata }) => ({ data, metadata: { ...metadata, note: data } })),
  );
  expect(Object.keys(one.metadata)).toEqual(['encoding', 'encryption-key-id']);
  expect(Buffer.concat([one.data, ...Object.values(one.metadata)]).toString()).not.toMatch(/marker|json|note/);
  expect(one.data).not.toEqual(two.data);
});

test('after a rotation the first key encrypts, and old and plain payloads still open', async () => {
  const rotated = encryptionFromEnv({ PERDURE_ENCRYPTION_KEYS: `9:${NEW}, 1:${OLD}, old:${OLD}` });
  expect(await opened(rotated, (await old.encode([plain]))[0])).toBe('a marker');
  expect(await opened(rotated, plain)).toBe('a marker');
  await expect(old.decode(await rotated.encode([plain]))).rejects.toThrow('needs the encryption key "9"');
  expect(encryptionFromEnv({})).toBeUndefined();
});

test('a wrong key, a changed id, and any changed or missing byte are refused', async () => {
  const [sealed] = await old.encode([plain]);
  const refusal = 'does not open a payload';
  await expect(encryption({ keyId: 'old', keys: { old: Buffer.alloc(32) } }).decode([sealed])).rejects.toThrow(refusal);
  const renamed = { ...sealed, metadata: { ...sealed.metadata, 'encryption-key-id': Buffer.from('twin') } };
  await expect(encryption({ keyId: 'twin', keys: { twin: OLD } }).decode([renamed])).rejects.toThrow(refusal);
  for (const at of sealed.data.keys()) {
    const flipped = sealed.data.map((byte, index) => (index === at ? byte ^ 1 : byte));
    await expect(old.decode([{ ...sealed, data: flipped }])).rejects.toThrow(refusal);
    await expect(old.decode([{ ...sealed, data: sealed.data.subarray(0, at) }])).rejects.toThrow(refusal);
  }
});

const fromEnv = (PERDURE_ENCRYPTION_KEYS) => () => encryptionFromEnv({ PERDURE_ENCRYPTION_KEYS });
test.each([
  ['has 15 bytes and needs 32', fromEnv(`a:${OLD.slice(0, 20)}`)],
  ['neither base64 nor bytes', fromEnv(`a:${OLD.slice(0, 20)} !${OLD.slice(20)}`)],
  ['Entry 1 of', fromEnv(OLD)],
  ['Entry 2 of', fromEnv(`a:${OLD},${OLD}:b`)],
  ['"a" twice', fromEnv(`a:${OLD},a:${NEW}`)],
  ['has no value', () => encryption({ keyId: 'a', keys: { a: undefined } })],
  ['no encryption key "b"', () => encryption({ keyId: 'b', keys: { a: OLD } })],
  ['keyId must name', () => encryption({ keyId: OLD, keys: { a: OLD } })],
  ['bad id', () => encryption({ keyId: 'a', keys: { [OLD]: 'a' } })],
])('a mistake says "%s" and shows no key', (message, make) => {
  expect(make).toThrow(message);
  expect(make).not.toThrow(OLD.slice(0, 8));
});
