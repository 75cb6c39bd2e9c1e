import { InMemorySpanExporter } from '@opentelemetry/sdk-trace';
import { ModelError } from 'perdure';
import { agent, call, done, fail, historiesOf, scheduled, tool, useRig } from '../support/runs';

const rig = useRig();

test('with content, spans hold what was said, and a failed run is an error', async () => {
  const exporter = new InMemorySpanExporter();
  const error = new ModelError('The key is wrong.', { retryable: false });
  const served = agent([call('ping', { n: 1 }), { error }], { tools: [tool('ping')], instructions: 'Be brief.' });
  await rig.run(served, { worker: { tracing: { exporter, content: true, serviceName: 'desk' } } });

  const [chat, ping, failed, whole] = exporter.getFinishedSpans();
  const read = (span, name) => JSON.parse(span.attributes[`gen_ai.${name}`]);
  expect(read(chat, 'system_instructions')).toEqual([{ type: 'text', content: 'Be brief.' }]);
  expect(read(chat, 'input.messages')).toEqual([{ role: 'user', parts: [{ type: 'text', content: 'Go.' }] }]);
  expect(read(chat, 'output.messages')).toMatchObject([
    { parts: [{ type: 'tool_call', name: 'ping', arguments: { n: 1 } }] },
  ]);
  expect(ping.attributes).toMatchObject({ 'gen_ai.tool.call.arguments': '{"n":1}', 'gen_ai.tool.call.result': 'ok' });
  expect(read(failed, 'input.messages')).toMatchObject([{ role: 'tool', parts: [{ response: 'ok' }] }]);
  expect([failed.status, whole.status.code]).toEqual([{ code: 2, message: 'The key is wrong.' }, 2]);
  expect(whole.resource.attributes['service.name']).toBe('desk');
});

test('an exporter that throws costs one warning, and the run nothing', async () => {
  const exporter = { export: () => fail('No collector.'), forceFlush: () => fail('No collector.') };
  const result = await rig.run(agent([call('ping'), done], { tools: [tool('ping')] }), {
    worker: { tracing: { exporter } },
  });
  expect(result.status).toBe('completed');
  expect(rig.log.filter(({ message }) => /^Spans were lost.*No collector/.test(message))).toHaveLength(1);
  await expect(rig.run(agent([]), { worker: { tracing: true } })).rejects.toThrow(
    'tracing must be an object: { exporter',
  );
});

test('a run that is not traced carries none of it', async () => {
  const { run, client, finish } = await rig.start(agent([call('ping'), done], { tools: [tool('ping')] }));
  await finish();
  const activities = scheduled(await historiesOf(client, run.id));
  expect(activities.map(({ activityType }) => activityType.name)).toEqual([
    'agent:plan',
    'agent:model',
    'tool:ping@1',
    'agent:model',
  ]);
  const input = JSON.parse(Buffer.from(activities[2].input.payloads[0].data).toString());
  expect([input.agent, input.trace, input.call]).toEqual(['agent', undefined, undefined]);
});
