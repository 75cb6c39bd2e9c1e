import { z } from 'zod';
import { MAX } from '../contracts/rules/sizes';
import { DEFAULT_INLINE_BYTES } from '../contracts/wire/plan';
import type { Model } from '../models/model';
import type { Router } from '../tools/routing/router';
import type { Tool, ToolSource } from '../tools/tool';
import { duration, type Fields, func, having, settings, whole } from '../util/option-schemas';
import type { AgentDefinition, RoutingOptions } from './agent';
import type { Guardrails } from './guardrails';

const MIB = 1024 * 1024;

const model = having<Model>('reply', "a model, as in anthropic('claude-sonnet-5-6') or openai('gpt-6-astra')");
const tool = having<Tool>('parseInput', 'a tool made by defineTool()');
const toolOrSource = z.union(
  [tool, having<ToolSource>('open', 'a source of tools')],
  "must be what defineTool(), mcpTools() or a built-in tool's function returns",
);

const routing = settings({
  router: having<Router>('rank', 'a router, such as lexicalRouter()').optional(),
  k: whole(1, 100).optional(),
  pinned: z.array(z.string()).optional(),
} satisfies Fields<RoutingOptions>);

/** The rules and defaults of an `AgentDefinition`. */
export const AGENT_OPTIONS = settings({
  name: z.string('must be 1 to 64 letters, digits, _, - or dots').regex(/^[\w.-]{1,64}$/),
  description: z.string().optional(),
  model,
  fallbackModels: z.array(model).default([]),
  failoverAttempts: whole(1, 1e9).default(7),
  context: z.custom<z.core.$ZodType>().optional(),
  instructions: z.union([z.string(), func()], 'must be text or a function').default(''),
  offer: func().optional(),
  guardrails: settings({
    message: func().optional(),
    call: func().optional(),
    result: func().optional(),
    answer: func().optional(),
  } satisfies Fields<Guardrails>).optional(),
  tools: z.array(toolOrSource).default([]),
  retired: z.array(tool).default([]),
  // `zodContract` checks this, and `toLimits`, which the client shares, the next.
  output: z.custom<z.core.$ZodType>().optional(),
  limits: z.custom<AgentDefinition['limits']>().optional(),
  onInvalidCall: z
    .union(
      [z.enum(['correct', 'fail']), settings({ repairWith: model })],
      "must be 'correct', 'fail' or { repairWith: model }",
    )
    .default('correct'),
  corrections: whole(0, 1e9).default(3),
  parallelCalls: whole(1, 100).default(8),
  codeMode: z.boolean().optional(),
  compensate: z.boolean().optional(),
  routing: z.union([z.boolean(), routing], 'must be true, false or { router, k, pinned }').optional(),
  breaker: settings({
    failures: whole(1, 1e9).default(3),
    cooldown: duration().default(60_000),
    shared: z.boolean().optional(),
  }).prefault({}),
  followUps: z.enum(['pinned', 'latest']).default('pinned'),
  inlineBytes: whole(1000, MAX.inlineBytes).default(DEFAULT_INLINE_BYTES),
  unavailableAfter: duration({ min: '1 s', max: '1 day' }).default(30_000),
  maxDepth: whole(0, 10).default(3),
  rollover: settings({ events: whole(1, 10_000).default(2000), bytes: whole(1, 16 * MIB).default(8 * MIB) }).prefault(
    {},
  ),
} satisfies Fields<AgentDefinition>);

export type AgentOptions = z.output<typeof AGENT_OPTIONS>;
