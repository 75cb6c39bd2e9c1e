// Where Perdure leans on a private field of an SDK, or on the words of its errors. A failure here names what moved.
import { defaultPayloadConverter } from '@temporalio/common';
import { NativeConnection, Runtime } from '@temporalio/worker';
import { ThreadedVMWorkflowCreator } from '@temporalio/worker/lib/workflow/threaded-vm';
import { z } from 'zod';
import { validateWithZod } from '../tools/schema/zod-faults';
import { freePort } from '../worker/server/ports';
import { agent, call, done, historiesOf, tool, useRig } from './support/runs';
import { until } from './support/until';

const rig = useRig();

test('Runtime._instance tells whether a runtime is installed', async () => {
  expect(Runtime._instance).toBeUndefined();
  await rig.start(agent([done]));
  expect(Runtime._instance).toBeInstanceOf(Runtime);
});

test("a line given to the runtime's logger is written at once", async () => {
  await rig.start(agent([done]));
  Runtime.instance().logger.warn('Now.');
  expect(rig.log.at(-1).message).toBe('Now.');
});

test("the SDK's warning that a tool's own queue has no workflows stays out of the log", async () => {
  await rig.run(agent([call('narrow'), done], { tools: [tool('narrow', { concurrency: 1 })] }));
  const lines = rig.log.filter(({ taskQueue }) => taskQueue?.endsWith('/narrow'));
  expect(new Set(lines.map(({ level }) => level))).toEqual(new Set(['info']));
});

test('a worker enters its workflows with no time limit', async () => {
  const create = jest.spyOn(ThreadedVMWorkflowCreator, 'create');
  expect((await rig.run(agent([done]))).status).toBe('completed');
  expect(create.mock.calls.map(([options]) => options)).toMatchObject([{ isolateExecutionTimeoutMs: undefined }]);
  create.mockRestore();
});

test('a refused connection says ConnectionRefused', async () => {
  await expect(NativeConnection.connect({ address: `127.0.0.1:${await freePort()}` })).rejects.toThrow(
    /ConnectionRefused/,
  );
});

test('a query of a workflow that no worker ever took says "closed before WorkflowTaskStarted"', async () => {
  const { client } = await rig.start(agent([done]));
  const handle = await client.temporal.workflow.start('any', { workflowId: 'untaken', taskQueue: 'unpolled' });
  await handle.terminate();
  const { message, cause } = await handle.query('any').catch((error) => error);
  expect(`${message} ${cause?.message}`).toMatch(/closed before WorkflowTaskStarted/);
});

test('an activity that is cancelled in its queue has the detail ACTIVITY_ID_NOT_STARTED', async () => {
  const work = tool('work', { concurrency: 1, run: () => new Promise(() => {}) });
  const { run, client } = await rig.start(
    agent([{ calls: [1, 2].map((n) => ({ name: 'work', input: { n } })) }], { tools: [work] }),
  );
  await until(() => work.ran.length);
  await run.cancel();
  await run.result();
  const [{ events }] = await historiesOf(client, run.id);
  const payloads = events.flatMap((event) => event.activityTaskCanceledEventAttributes?.details?.payloads ?? []);
  expect(payloads.map((payload) => defaultPayloadConverter.fromPayload(payload))).toContain('ACTIVITY_ID_NOT_STARTED');
});

test('a worker that cannot decode an input fails the activity with "Failed to parse "', async () => {
  let isBroken = true;
  const encryption = {
    encode: async (payloads) => payloads,
    async decode(payloads) {
      if (isBroken && payloads.some(({ data }) => Buffer.from(data).includes('idempotencyKey'))) {
        isBroken = false;
        throw new Error('No key.');
      }
      return payloads;
    },
  };
  const { run, client, finish } = await rig.start(agent([call('work'), done], { tools: [tool('work')] }), {
    worker: { encryption },
  });
  await finish();
  const [{ events }] = await historiesOf(client, run.id);
  const failures = events.flatMap((event) => event.activityTaskStartedEventAttributes?.lastFailure?.message ?? []);
  expect(failures).toEqual([expect.stringMatching(/^Failed to parse /)]);
});

test("zod's _zod holds a schema's definition, and a lazy one's inner type", () => {
  const inner = z.string();
  expect(z.object({ a: inner })._zod.def).toMatchObject({ type: 'object', shape: { a: inner } });
  expect(z.lazy(() => inner)._zod.innerType).toBe(inner);
  expect(inner.default(() => 'made')._zod.def.defaultValue).toBe('made');
});

test("zod's async parse has already rejected when it returns from a synchronous throw", async () => {
  const thrown = new Error('No.');
  const refine = (check) => validateWithZod(z.object({ a: z.string().refine(check) }), { a: '' });
  await expect(
    refine(() => {
      throw thrown;
    }),
  ).rejects.toBe(thrown);
  await expect(refine(() => Promise.reject(thrown))).rejects.toMatchObject({ name: 'LateRejection', cause: thrown });
});
