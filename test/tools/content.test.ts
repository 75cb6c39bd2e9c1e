import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { nestsDeeperThan } from '../../contracts/rules/json';
import { toContent } from '../../tools/result/content';
import { image, imageSchema } from '../../tools/result/image';
import { define } from './parse';
import { png } from './pictures';

const fail = () => {
  throw new Error('closed');
};
const shared = { a: 1 };
const loop = { shared };
loop.self = loop;
const revoked = Proxy.revocable({}, {});
revoked.revoke();

test.each([
  [undefined, null],
  [{ a: undefined, b: [undefined], c() {} }, { b: [null] }],
  [
    [new Date(0), new Date(Number.NaN), 2n ** 60n, Number.NaN],
    ['1970-01-01T00:00:00.000Z', null, '1152921504606846976', 'NaN'],
  ],
  [
    [shared, shared, loop],
    [shared, shared, { shared, self: '[circular reference]' }],
  ],
  [
    [new Map([['a', 1]]), new Map([[1, 2]]), new Set([1])],
    [{ a: 1 }, [[1, 2]], [1]],
  ],
  [Object.assign(new TypeError('bad'), { toJSON: () => 'headers' }), { name: 'TypeError', message: 'bad' }],
  [Buffer.from('xhi').subarray(1), { base64: 'aGk=' }],
  [
    {
      ok: 1,
      get bad() {
        return fail();
      },
      worse: { toJSON: fail },
    },
    { ok: 1, bad: '[unreadable: closed]', worse: '[unreadable: closed]' },
  ],
  [
    {
      a: 1,
      toJSON() {
        return this;
      },
    },
    { a: 1 },
  ],
  [{ toJSON: () => new Map([['at', new Date(0)]]) }, { at: '1970-01-01T00:00:00.000Z' }],
  [[revoked.proxy], [expect.stringContaining('unreadable')]],
  [{ 'k\ud83d': 'v\ude00😀' }, { 'k\ufffd': 'v\ufffd😀' }],
  [JSON.parse('{"__proto__":{"a":1}}'), JSON.parse('{"__proto__":{"a":1}}')],
])('converts value %#', (value, result) => {
  expect(toContent(value)).toEqual({ result, images: [] });
});

test('cuts nesting at the limit, and says so', () => {
  const endless = () => ({ toJSON: () => [endless()] });
  const { result } = toContent(endless());
  expect([nestsDeeperThan(result, 99), nestsDeeperThan(result, 100)]).toEqual([true, false]);
  expect(JSON.stringify(result)).toContain('nested more than 100');
});

test('ends on a value whose shared parts multiply without bound', () => {
  const wide = Array(100_000).fill(0);
  const { result } = toContent(Array(100_000).fill(wide));
  expect(result.at(-1).at(-1)).toContain('cut off');
});

test('images are set apart wherever they are, and pass through an output schema', async () => {
  const data = png().toString('base64');
  const picture = image(png(), 'image/png');
  expect(toContent(picture)).toEqual({ result: '[image 1]', images: [{ mediaType: 'image/png', data }] });
  const { parseOutput } = define({ output: z.object({ pages: z.array(imageSchema()) }) });
  const { value } = await parseOutput({ pages: [picture, image(data.replace(/.{20}/g, '$&\n'), 'image/png')] });
  expect(toContent(value)).toMatchObject({
    result: { pages: ['[image 1]', '[image 2]'] },
    images: [{ data }, { data }],
  });
  expect((await parseOutput({ pages: [{ mediaType: 'image/png', data }] })).ok).toBe(false);
});

test.each([
  [image('', 'image/png'), 'it is empty'],
  [image(undefined, 'image/png'), 'neither bytes nor base64'],
  [image(png(), 'image/svg+xml'), 'its type is none of'],
  ...['jpeg', 'gif', 'webp'].map((type) => [image(png(), `image/${type}`), `not a whole image/${type}`]),
  [image(png(50, 50).subarray(0, 100), 'image/png'), 'not a whole image/png'],
  [image('data:image/png;base64,AAAA', 'image/png'), 'not base64'],
  [image(png(2000, 2000), 'image/png'), 'over the limit of 5 MiB'],
  [image(png(8001, 1), 'image/png'), '8001 by 1 pixels'],
])('image %# is left out with its reason', (picture, reason) => {
  expect(toContent(picture)).toEqual({ result: expect.stringContaining(reason), images: [] });
});

test.each([
  [png(1900, 1900), 3, 'can total 15 MiB'],
  [png(), 20, 'can hold 20 images'],
])('images beyond what one result can hold are left out %#', (bytes, kept, reason) => {
  const { result, images } = toContent(Array(kept + 1).fill(image(bytes, 'image/png')));
  expect([images.length, result.at(-1)]).toEqual([kept, expect.stringContaining(reason)]);
});

test.each(readdirSync(join(__dirname, 'images')))('reads the size of %s', (name) => {
  const picture = image(readFileSync(join(__dirname, 'images', name)), `image/${name.split('.').at(-1)}`);
  expect(toContent(picture).result).toContain(name.startsWith('8001x2') ? '8001 by 2 pixels' : '[image 1]');
});
