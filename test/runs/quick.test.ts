import { ToolError } from 'perdure';
import { z } from 'zod';
import {
  agent,
  call,
  calls,
  done,
  fail,
  hang,
  historiesOf,
  noise,
  quick,
  scheduled,
  tool,
  useRig,
} from '../support/runs';

const rig = useRig();

async function stepsOf(tools, script) {
  const served = agent([...script, done], { tools });
  const { run, client, finish } = await rig.start(served);
  await finish();
  const histories = await historiesOf(client, run.id);
  const markers = histories.flatMap(({ events }) =>
    events.flatMap((event) => event.markerRecordedEventAttributes?.details?.data?.payloads ?? []),
  );
  const local = markers.map(({ data }) => JSON.parse(Buffer.from(data).toString()).activity_type);
  return {
    outcomes: served.read(),
    local,
    ordinary: scheduled(histories).map(({ activityType }) => activityType.name),
  };
}

test('a quick tool is a local activity, with the same retries and errors as any other', async () => {
  const behaviours = [
    ({ attempt }) => (attempt < 2 ? fail('Busy.') : 'ok'),
    () => fail('Down.'),
    () => fail(new ToolError('No.')),
  ];
  const run = ({ n }, context) => behaviours[n](context);
  const script = [0, 1, 2].map((n) => call('work', { n }));
  const [slow, fast] = [
    await stepsOf([tool('work', { run, retry: quick })], script),
    await stepsOf([tool('work', { run, retry: quick, quick: true })], script),
  ];
  expect(fast.outcomes).toEqual(slow.outcomes);
  expect([slow.local.includes('tool:work@1'), fast.local.includes('tool:work@1')]).toEqual([false, true]);
});

test('a quick tool times out, and many large results of one do not overflow a request', async () => {
  const tools = [
    tool('stuck', { quick: true, timeout: 100, retry: { maximumAttempts: 1 }, run: hang }),
    tool('large', { quick: true, run: ({ n }) => noise(n, 90_000) }),
  ];
  const { outcomes } = await stepsOf(tools, [
    call('stuck'),
    calls(...Array.from({ length: 60 }, (_, n) => call('large', { n }))),
  ]);
  expect([outcomes[0].error, outcomes.slice(1).filter(({ result_id }) => result_id).length]).toEqual(['TIMED_OUT', 60]);
});

test.each([{ effect: 'once' }, { concurrency: 1 }, { timeout: '6s' }])('quick is refused with %j', (more) => {
  expect(() => tool('work', { quick: true, ...more })).toThrow(/quick tool/);
});

test.each([
  [
    'a plain schema',
    { input: z.object({ n: z.int().max(9).optional(), tags: z.array(z.enum(['a'])).optional() }) },
    false,
  ],
  [
    'a refinement',
    {
      input: z.object({
        n: z
          .int()
          .refine(() => true)
          .optional(),
      }),
    },
    true,
  ],
  ['a default', { input: z.object({ n: z.int().default(() => 1) }) }, true],
  ['a pattern', { input: z.object({ n: z.string().regex(/a/).optional() }) }, true],
  ['a key', { effect: 'once', key: () => 'k' }, true],
  ['a predicate', { needsApproval: () => false }, true],
])('whether the check of %s is a step of its own', async (_, more, isOwnStep) => {
  const { local, ordinary } = await stepsOf([tool('work', more)], [call('work')]);
  expect([...local, ...ordinary].includes('agent:check')).toBe(isOwnStep);
});
