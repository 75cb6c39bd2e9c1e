import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { z } from 'zod';
import { checkCall } from '../../tools/call/check';
import { pinnedCall } from '../../tools/call/parse';
import { editsBetween, withEdits } from '../../tools/call/pin';
import { defineTool } from '../../tools/define/define';

const stored = (value) => JSON.parse(JSON.stringify(value));
const toolOf = (shape) => defineTool({ name: 't', description: 'T.', input: z.object(shape), run() {} });
const id = z.string().default(() => randomUUID());

async function pinned(tool, input) {
  const { pin } = await checkCall(
    tool,
    { version: 1, effect: 'read', input },
    { agent: 'a', context: {}, onError() {} },
  );
  return { version: 1, input, pin: stored(pin) };
}

test('edits that went through JSON turn any written value into any parsed one', () => {
  const parsed = fc.anything({ withBigInt: true, withDate: true, withMap: true, withSet: true, maxDepth: 3 });
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 3 }), parsed, (raw, value) => {
      const [written, wanted] = [stored({ a: raw }), { a: value }];
      expect(withEdits(stored(written), stored(editsBetween(written, wanted)))).toEqual(wanted);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a pin holds only what parsing changed', async () => {
  const { pin } = await pinned(toolOf({ text: z.string(), rows: z.array(z.object({ n: z.int() })) }), {
    text: 'long',
    rows: [{ n: '5' }],
  });
  expect(pin.edits).toEqual([{ path: ['rows', '0', 'n'], value: 5 }]);
});

test('an instance of a class is parsed again, beside the pinned values', async () => {
  class Money {
    constructor(readonly cents) {}
  }
  const tool = toolOf({
    id,
    amount: z.int().transform((cents) => new Money(cents)),
    url: z.url().transform((text) => new URL(text)),
  });
  const call = await pinned(tool, { amount: 5, url: 'https://example.com/' });
  const [first, second] = [await pinnedCall(tool, call), await pinnedCall(tool, call)];
  expect([first.args.amount instanceof Money, first.args.url.host]).toEqual([true, 'example.com']);
  expect(second.args).toEqual(first.args);
});

test('a schema that has changed parses again, and keeps what the old one generated', async () => {
  const old = toolOf({ id });
  const call = await pinned(old, {});
  const { args } = await pinnedCall(old, call);
  expect((await pinnedCall(toolOf({ id, added: z.int().default(7) }), call)).args).toEqual({ ...args, added: 7 });
  const stricter = toolOf({ id, added: z.int() });
  expect((await pinnedCall(stricter, call)).error.error).toBe('VALIDATION_FAILED');
  expect((await pinnedCall(stricter, call, { orPinned: true })).args).toEqual(args);
});

test('a generated default is not shown to the model, and a fixed one is', () => {
  const { properties } = toolOf({ id, at: z.number().default(() => Date.now()), n: z.int().default(3) }).inputSchema;
  expect(Object.values(properties).map((field) => field.default)).toEqual([undefined, undefined, 3]);
});

test('a later version upgrades a pinned call, even when its schema looks the same', async () => {
  const input = z.object({ amount: z.int() });
  const upgrade = ({ amount }) => ({ amount: amount * 100 });
  const later = defineTool({ name: 't', description: 'T.', version: 2, input, upgrade, run() {} });
  expect((await pinnedCall(later, await pinned(toolOf(input.shape), { amount: 5 }))).args).toEqual({ amount: 500 });
});
