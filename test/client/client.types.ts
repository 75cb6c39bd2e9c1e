// Compiled, never run. Each @ts-expect-error fails the compile if its line is accepted.
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { anthropic, type Config, defineAgent, defineTool, waitFor } from 'perdure';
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

const context = z.object({ tenant: z.enum(['north', 'south']), plan: z.string().default('free') });
type Context = z.output<typeof context>;

const desk = defineAgent({
  name: 'desk',
  model,
  context,
  async instructions(run) {
    exactly<Context>()(run.context);
    return run.context.plan;
  },
  offer({ name }, run) {
    exactly<Context>()(run.context);
    return name !== 'refund';
  },
  guardrails: {
    message(text, run) {
      exactly<string>()(text);
      exactly<Context>()(run.context);
    },
    call: ({ tool, input }, run) => (input.shop === run.context.tenant ? undefined : { block: tool }),
    result: async ({ text }) => ({ replace: text.trim() }),
    answer(text) {
      if (!text) return { block: 'Say something.' };
    },
  },
});

// @ts-expect-error the schema has no such field
defineAgent({ name: 'a', model, context, instructions: (run) => run.context.user });
// @ts-expect-error instructions are text
defineAgent({ name: 'a', model, instructions: () => 7 });
// @ts-expect-error a call cannot be replaced
defineAgent({ name: 'a', model, guardrails: { call: () => ({ replace: 'text' }) } });
// @ts-expect-error a boolean does not say whether it passes or blocks
defineAgent({ name: 'a', model, guardrails: { message: () => false } });
// @ts-expect-error a block gives its reason
defineAgent({ name: 'a', model, guardrails: { answer: () => ({ block: true }) } });

const tenants = { agents: [desk, defineAgent({ name: 'chat', model })] } satisfies Config;

export async function typedContext(): Promise<void> {
  const client = await createClient<typeof tenants>();
  // A default may be left out, and a field for the tools may be added.
  await client.start('desk', { task: 'Go.', context: { tenant: 'north', user: 7 } });
  await client.start('chat', { task: 'Go.', context: { anything: true } });
  // @ts-expect-error no such tenant
  await client.start('desk', { task: 'Go.', context: { tenant: 'east' } });
  // @ts-expect-error the tenant is missing
  await client.start('desk', { task: 'Go.', context: { plan: 'paid' } });
  // @ts-expect-error a label is text
  await client.start('chat', { task: 'Go.', labels: { tenant: 7 } });
}

const job = {
  name: 'export',
  description: 'Exports a report.',
  input: z.object({ report: z.string() }),
  output: z.object({ rows: z.int(), state: z.enum(['full', 'empty']) }),
};
defineTool({
  ...job,
  effect: 'once',
  run: async ({ report }) => (report ? waitFor(report, { timeout: '3d' }) : { rows: 0, state: 'empty' }),
  reconcile: ({ report }) => ({ applied: true, result: waitFor(report) }),
  compensate: (_, result) => exactly<number>()(result.rows),
});
// @ts-expect-error a tool that may wait still has to fit its output when it does not
defineTool({ ...job, run: ({ report }) => (report ? waitFor(report) : { rows: 'none', state: 'empty' }) });
