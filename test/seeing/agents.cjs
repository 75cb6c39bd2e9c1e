// A worker process for the tests beside it. Its model is the scripted API that the environment names.
const { setTimeout: sleep } = require('node:timers/promises');
const { agentTool, anthropic, defineAgent, defineTool, ToolError } = require('perdure');
const { createWorker } = require('perdure/worker');
const { z } = require('zod');

const { TASK_QUEUE, COLLECTOR, HANG, FAST } = process.env;
const retry = { initialInterval: 10, backoffCoefficient: 1 };
const tool = (name, run, more) =>
  defineTool({
    name,
    description: `Runs ${name}.`,
    input: z.object({ note: z.string().optional() }),
    retry,
    run,
    ...more,
  });
const tools = [
  tool('flaky', (_, { attempt }) => (attempt > 1 ? 'private result' : Promise.reject(new Error('private error')))),
  tool('refuse', () => Promise.reject(new ToolError('No.'))),
  tool('late', () => sleep(3000), { timeout: 1000, retry: { maximumAttempts: 1 } }),
  tool('slow', () => sleep(HANG ? 60_000 : 0, 'ok'), { timeout: '1s' }),
];
const model = (id) => anthropic(id, { retry: { ...retry, initialInterval: 700 } });
const clerk = defineAgent({ name: 'clerk', description: 'Helps.', model: model('small'), tools });
const boss = defineAgent({
  name: 'boss',
  model: model('large'),
  tools: [...tools, agentTool(clerk)],
  rollover: { events: 20 },
});

function tracing() {
  const { OTLPTraceExporter } = require('@opentelemetry/exporter-trace-otlp-http');
  return { exporter: new OTLPTraceExporter({ url: COLLECTOR }) };
}

const options = { agents: [boss], taskQueue: TASK_QUEUE, health: { port: 0 }, tracing: COLLECTOR && tracing() };
createWorker({ ...options, fastHeartbeats: Boolean(FAST) }).then((worker) => {
  const running = worker.run();
  const tracingLoaded = Object.keys(require.cache).some((file) => file.includes('@opentelemetry/sdk-trace'));
  process.send({ url: worker.healthUrl, tracingLoaded }, () => process.disconnect());
  return running;
});
