// Open runs and stored blobs hold these values, and a replay would not notice a change in them. Never update one.
import { defineTool } from 'perdure';
import { z } from 'zod';
import { fingerprint } from '../../contracts/rules/text';
import { extendHash } from '../../contracts/wire/activities';
import { outcomeText } from '../../contracts/wire/outcome';
import { Blobs } from '../../temporal/blobs';
import { checkCall } from '../../tools/call/check';
import { codec } from './key';

test('fingerprints, and the hash of a conversation', () => {
  expect(['', 'a', 'naïve 🐘'].map(fingerprint)).toEqual(['0ztntfp17wdrqx', '1r9wi7g0zckc2b', '0wl4rrt0iyyfey']);
  expect(extendHash(extendHash('', '{"a":1}'), '{"b":2}')).toBe('1bqk4z11s23ism');
});

test('the text of an outcome', () => {
  const error = { error: 'DENIED', tool: 'pay', effect: 'none', message: 'No.' };
  const outcomes = [
    { result: 'plain "text"' },
    { result: { b: [1, null], a: 'é' }, stored: { blob: 'x', json: true }, loads: ['pay'] },
    { error },
    { result: 'ok', changed: { by: 'repair', arguments: { n: 2 } } },
    { error, changed: { by: 'approver', arguments: { n: 2 } } },
  ];
  expect(outcomes.map(outcomeText)).toEqual([
    'plain "text"',
    '{"b":[1,null],"a":"é"}',
    '{"error":"DENIED","tool":"pay","effect":"none","message":"No."}',
    '{"repaired_arguments":{"n":2},"result":"ok"}',
    '{"error":"DENIED","tool":"pay","effect":"none","message":"No.","edited_arguments":{"n":2}}',
  ]);
});

test("the hashes of a once call's key and arguments, and of the schema under which it is approved", async () => {
  const refund = defineTool({
    name: 'refund',
    description: 'Refunds.',
    input: z.object({ order: z.string(), cents: z.int().default(100) }),
    effect: 'once',
    key: ({ order }) => order,
    needsApproval: true,
    run() {},
  });
  expect(await checkCall(refund, { version: 1, once: true, input: { order: 'A-1' } }, {})).toEqual({
    kind: 'runnable',
    key: 'vjYLTLZpXJYmcvIw-dX0p8',
    args: 'HpJ_85W4rmA85N9TS_ZD9l',
    approval: '1c8uwbn0cy19ua',
  });
});

describe('blobs', () => {
  const ID = 'bb9a03f3/814267555c5b16069648a39f/0493748979e923a2c1970fdeef630a3c';
  const HEADER = '{"encoding":"YmluYXJ5L3BlcmR1cmUtYWVzLTI1Ni1nY20tdjE=","encryption-key-id":"dGVzdA=="}\n';
  const SEALED = 'DH0xd825x5fZlq5p/Gv0md7ijHum3IVVQ+nAI99ykCKn65AIEkwTWIhBd/5s6OMO1K3tn44O9ScYyfH2mhXIm4vE3x4N';
  const data = Buffer.from('héllo');
  const over = (stored, encryption?) =>
    new Blobs(
      { put: async (id, bytes) => stored.set(id, bytes), get: async (id) => stored.get(id) },
      'default',
      encryption,
    );

  test('a plain one is its bytes, under an id made of its namespace, its run and its content', async () => {
    const stored = new Map();
    await over(stored).put('run-1', data);
    expect([...stored]).toEqual([[ID, data]]);
  });

  test('a sealed one is a line of metadata and then the payload', async () => {
    const stored = new Map();
    expect(await over(stored, codec).put('run-1', data)).toBe(`${ID}-sealed`);
    expect(stored.get(`${ID}-sealed`).toString('latin1', 0, HEADER.length)).toBe(HEADER);

    stored.set(`${ID}-sealed`, Buffer.concat([Buffer.from(HEADER), Buffer.from(SEALED, 'base64')]));
    expect(Buffer.from(await over(stored, codec).get(`${ID}-sealed`)).toString()).toBe('héllo');
  });
});
