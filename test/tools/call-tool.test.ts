import { callTool, defineTool, ToolError } from 'perdure';
import { z } from 'zod';
import { fail, hang, quick, tool } from '../support/runs';

const read = async (made, input = '{}') => JSON.parse((await callTool(made, input)).text);

test('a call outside a run is coerced, retried and answered as the model would read it', async () => {
  const flaky = tool('flaky', { retry: quick, run: ({ n }, { attempt }) => (attempt < 3 ? fail('reset') : { n }) });
  expect(await read(flaky, '{"n":"5"}')).toEqual({ n: 5 });
  expect(await read(flaky, '{"n":')).toMatchObject({ error: 'MALFORMED_ARGUMENTS', raw_arguments: '{"n":' });
  expect(await read(flaky, '{"n":1e999}')).toMatchObject({ error: 'MALFORMED_ARGUMENTS' });
  expect(await read(flaky, '{"m":1}')).toMatchObject({ error: 'VALIDATION_FAILED', schema_hint: { type: 'object' } });
  expect(flaky.ran).toHaveLength(3);
});

test('the policy holds there too', async () => {
  const retry = { ...quick, maximumAttempts: 2 };
  expect(await read(tool('slow', { retry, timeout: 20, run: hang }))).toMatchObject({
    error: 'TIMED_OUT',
    attempts: 2,
  });
  expect(await read(tool('spare', { retry, fallback: [], run: () => fail('down') }))).toEqual({
    fallback: true,
    result: [],
    last_error: 'down',
  });
  expect(await read(tool('firm', { run: () => fail(new ToolError('no')) }))).toMatchObject({
    attempts: 1,
    effect: 'none',
  });

  const once = tool('once', { retry, effect: 'once', run: () => fail('hang up') });
  expect(await read(once)).toMatchObject({ error: 'OUTCOME_UNKNOWN' });
  expect(once.ran).toHaveLength(1);
});

test('what an Error cannot be read from still gives an error', async () => {
  const hostile = new Proxy({}, { get: () => fail('trap'), has: () => fail('trap') });
  for (const thrown of [undefined, null, 7n, Symbol('s'), hostile, { code: 'E42' }]) {
    const odd = tool('odd', { retry: { maximumAttempts: 1 }, run: () => Promise.reject(thrown) });
    expect(await read(odd)).toMatchObject({ error: 'EXECUTION_FAILED', last_error: expect.stringMatching(/\S/) });
  }
});

test.each([
  [{ a: 'x', b: 1 }, ['a']],
  [{ a: 1, b: 1, c: 1 }, []],
  [{ a: 2, b: 1 }, ['a', 'b']],
])('the hint for %j shows the fields %j', async (args, fields) => {
  const input = z.object({ a: z.int(), b: z.int() }).refine(({ a, b }) => !(a > b));
  const { error } = await callTool(defineTool({ name: 't', description: 'T.', input, run() {} }), args);
  expect(Object.keys(error.schema_hint.properties)).toEqual(fields);
});
