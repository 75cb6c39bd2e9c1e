// Shorthand for tests of whole runs. Only the model is scripted.
import { createHash } from 'node:crypto';
import { defineAgent, defineTool } from 'perdure';
import { type Rig, scriptedModel, startRig } from 'perdure/testing';
import { z } from 'zod';
import { fetchHistories } from '../../testing/histories';
import { until } from './until';

export { fetchHistories as historiesOf };

/** One server for the file. Workers stop after each test. */
export function useRig(options = {}): Rig {
  const rig = {} as Rig;
  beforeAll(async () => void Object.assign(rig, await startRig({ download: false, ...options })));
  afterEach(() => rig.reset());
  afterAll(() => rig.close());
  return rig;
}

export const quick = { initialInterval: 10, backoffCoefficient: 1 };
export const done = { text: 'Done.' };
export const call = (name, input = {}) => ({ calls: [{ name, input }] });
export const calls = (...steps) => ({ calls: steps.flatMap((step) => step.calls) });

/** A tool that notes each attempt in `ran`. */
export function tool(name, { run = () => 'ok', ...definition }: Record<string, unknown> = {}) {
  const ran = [];
  const made = defineTool({
    name,
    description: `Runs ${name}.`,
    input: z.object({ n: z.int().optional() }),
    ...definition,
    run(args, context) {
      ran.push({ args, ...context });
      return run(args, context);
    },
  });
  return Object.assign(made, { ran });
}

/** An agent on a scripted model. `read()` gives the outcomes that the model read last. */
export function agent(script, { modelOptions, ...definition }: Record<string, unknown> = {}) {
  const model = scriptedModel(script, modelOptions);
  const made = defineAgent({ name: 'agent', model, ...definition });
  return Object.assign(made, { model, read: () => model.requests.at(-1).outcomes });
}

export const codes = (outcomes) => outcomes.map((outcome) => outcome?.error ?? 'ok');
/** Text that does not compress. */
export const noise = (seed, size) =>
  createHash('shake256', { outputLength: size }).update(String(seed)).digest('base64').slice(0, size);
export const hang = () => new Promise(() => {});

export function fail(error) {
  throw typeof error === 'string' ? new Error(error) : error;
}

export const nextApproval = (run) => until(async () => (await run.approvals())[0]);

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

export const scheduled = (histories) =>
  histories.flatMap(({ events }) => events.flatMap((event) => event.activityTaskScheduledEventAttributes ?? []));

export const nextWait = (run, kind?) =>
  until(async () => (await run.waits()).find((wait) => (kind ?? wait.kind) === wait.kind));

export const eventsOf = async (run, type) =>
  (await collect(run.events({ follow: false }))).filter((event) => event.type === type);

/** Every payload in a run's histories, as text. */
export async function storedText(client, id) {
  const payloads = (value) =>
    value instanceof Uint8Array || ArrayBuffer.isView(value)
      ? [Buffer.from(value as Uint8Array).toString()]
      : typeof value === 'object'
        ? Object.values(value ?? {}).flatMap(payloads)
        : [String(value)];
  return payloads(await fetchHistories(client, id)).join('\n');
}
