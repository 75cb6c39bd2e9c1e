// Compiled, never run. Each @ts-expect-error fails the compile if its line is accepted.
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { anthropic, type Config, defineAgent } from 'perdure';
import { createClient } from 'perdure/client';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const model = anthropic('model');
const output = z.object({ urgent: z.boolean(), tags: z.array(z.string()), due: z.coerce.date().optional() });
const config = {
  agents: [defineAgent({ name: 'triage', model, output }), defineAgent({ name: 'chat', model })],
  tracing: { exporter: new OTLPTraceExporter() },
} satisfies Config;

export async function typed(): Promise<void> {
  const client = await createClient<typeof config>();
  const triage = await (await client.start('triage', { task: 'Go.' })).result();
  // A date has been through JSON.
  exactly<{ urgent: boolean; tags: string[]; due?: string | undefined } | undefined>()(triage.output);
  exactly<boolean | undefined>()((await client.get<'triage'>('id').result()).output?.urgent);
  const chat = await (await client.start('chat', { task: 'Go.' })).result();
  // @ts-expect-error this agent declares no output
  chat.output?.urgent;
  // @ts-expect-error no such agent
  await client.start('triag', { task: 'Go.' });
  // @ts-expect-error no such agent
  await client.schedule('triag', { id: 'id', task: 'Go.', every: '1h' });
  // @ts-expect-error a run needs a task
  await client.start('chat', {});

  const untyped = await createClient();
  await untyped.start('any name', { task: 'Go.' });
}
