import type { z } from 'zod';
import { toMs } from '../contracts/duration';
import { assertFits, toLimits } from '../contracts/limits';
import { isFullyPriced } from '../contracts/model';
import { DEFAULT_INLINE_BYTES, type Plan, RESERVED_TOOL_NAMES } from '../contracts/plan';
import { refuseUnknownSettings } from '../contracts/settings';
import { MAX } from '../contracts/sizes';
import type { Model } from '../models/model';
import { zodContract } from '../tools/schema/zod-contract';
import type { Tool, ToolSource } from '../tools/tool';
import type { Agent, AgentDefinition } from './agent';

const SETTINGS = [
  ...['name', 'description', 'model', 'fallbackModels', 'failoverAttempts', 'instructions', 'tools', 'retired'],
  ...['output', 'limits', 'onInvalidCall', 'corrections', 'parallelCalls', 'compensate', 'routing', 'breaker'],
  ...['inlineBytes', 'unavailableAfter', 'maxDepth', 'rollover'],
];

/** Makes an agent. A definition that could not work throws here, at start-up, with the fix. */
export function defineAgent<const Name extends string, Output extends z.core.$ZodType = z.core.$ZodType>(
  definition: AgentDefinition<Name, Output>,
): Agent<Name, z.output<Output>> {
  const {
    name,
    description,
    model,
    fallbackModels = [],
    tools = [],
    retired = [],
    onInvalidCall,
    routing,
  } = definition;
  const owner = `Agent ${JSON.stringify(name)}`;
  refuseUnknownSettings(definition, SETTINGS, owner);
  if (typeof name !== 'string' || !/^[\w.-]{1,64}$/.test(name))
    throw new Error(`${owner}: a name must be 1 to 64 letters, digits, _, - or dots.`);
  if (typeof onInvalidCall !== 'object' && !['correct', 'fail', undefined].includes(onInvalidCall))
    throw new Error(`${owner}: onInvalidCall must be 'correct', 'fail' or { repairWith: model }.`);
  const models: [Model, ...Model[]] = [
    model,
    ...fallbackModels,
    ...(typeof onInvalidCall === 'object' ? [onInvalidCall?.repairWith] : []),
  ];
  if (models.some((each) => typeof each?.reply !== 'function'))
    throw new Error(
      `${owner}: a model must be made by anthropic() or openai(), as in model: anthropic('claude-sonnet-5-6').`,
    );
  if (!Array.isArray(tools) || !tools.every((tool) => isTool(tool) || typeof tool?.open === 'function'))
    throw new Error(
      `${owner}: tools must be a list of what defineTool(), mcpTools() or a built-in tool's function returns.`,
    );
  if (!Array.isArray(retired) || !retired.every(isTool))
    throw new Error(`${owner}: retired must be a list of tools made by defineTool().`);
  assertNames(owner, tools.filter(isTool), retired);
  if (typeof routing === 'object') {
    refuseUnknownSettings(routing, ['router', 'k', 'pinned'], `${owner}: routing`);
    whole(`${owner}: routing.k`, routing.k ?? 10, 1, 100);
  }

  const output = definition.output && zodContract(definition.output, `${owner}: output`);
  const agent = {
    name,
    description,
    tools,
    retired,
    models,
    output,
    routing,
    plan: toPlan(definition, owner, output?.jsonSchema),
  };
  if (agent.plan.limits.dollars !== undefined) assertPriced(agent, owner);
  return agent;
}

export function isTool(value: Tool | ToolSource): value is Tool {
  return typeof (value as Tool | undefined)?.parseInput === 'function';
}

/** Model APIs refuse a name that is used twice, and a worker must find one tool for each name and version. */
export function assertNames(owner: string, tools: readonly Tool[], retired: readonly Tool[]): void {
  const seen = new Set<string>();
  for (const { name } of tools) {
    if (RESERVED_TOOL_NAMES.includes(name))
      throw new Error(`${owner}: ${name} is the name of a built-in tool. Rename yours.`);
    if (seen.has(name))
      throw new Error(`${owner}: two tools are named ${name}. Rename one, or move an old version to retired.`);
    seen.add(name);
  }
  for (const { name, version } of [...tools, ...retired]) {
    if (seen.has(`${name}@${version}`))
      throw new Error(`${owner}: ${name} has version ${version} twice. Give the current one a higher version.`);
    seen.add(`${name}@${version}`);
  }
}

export function assertPriced({ models }: Pick<Agent, 'models'>, owner: string): void {
  const unpriced = models.find(({ spec }) => !isFullyPriced(spec.price));
  if (!unpriced) return;
  throw new Error(
    `${owner}: limits.dollars needs the price of ${unpriced.spec.id}, which is not fully known. ` +
      'Give that model { price: { input, output, cacheRead, cacheWrite } }, in dollars for a million tokens.',
  );
}

function toPlan(definition: AgentDefinition, owner: string, answerSchema: object | undefined): Agent['plan'] {
  const {
    name,
    model,
    fallbackModels = [],
    onInvalidCall = 'correct',
    breaker = {},
    rollover = {},
    instructions = '',
  } = definition;
  const count = (setting: string, value: number, min: number, max: number): number =>
    whole(`${owner}: ${setting}`, value, min, max);
  if (typeof instructions !== 'string') throw new Error(`${owner}: instructions must be text.`);
  refuseUnknownSettings(breaker, ['failures', 'cooldown'], `${owner}: breaker`);
  refuseUnknownSettings(rollover, ['events', 'bytes'], `${owner}: rollover`);
  const format =
    answerSchema &&
    `Your final answer must be JSON alone, and must fit this JSON Schema:\n${JSON.stringify(answerSchema)}`;
  const system = [instructions, format].filter(Boolean).join('\n\n');
  assertFits(`${owner}: instructions`, system, MAX.instructionsBytes, 'Move reference material to a tool.');
  const models: Plan['models'] = [model.spec, ...fallbackModels.map(({ spec }) => spec)];
  return {
    agent: name,
    instructions: system,
    models,
    failoverAttempts: count('failoverAttempts', definition.failoverAttempts ?? 7, 1, 1e9),
    limits: { turns: 100, ...toLimits(definition.limits, owner) },
    onInvalidCall: typeof onInvalidCall === 'object' ? { repairWith: onInvalidCall.repairWith.spec } : onInvalidCall,
    corrections: count('corrections', definition.corrections ?? 3, 0, 1e9),
    parallelCalls: count('parallelCalls', definition.parallelCalls ?? 8, 1, 100),
    inlineBytes: count('inlineBytes', definition.inlineBytes ?? DEFAULT_INLINE_BYTES, 1000, MAX.inlineBytes),
    unavailableAfter: count(
      'unavailableAfter',
      toMs(definition.unavailableAfter ?? '30s', `${owner}: unavailableAfter`),
      1000,
      86_400_000,
    ),
    breaker: {
      failures: count('breaker.failures', breaker.failures ?? 3, 1, 1e9),
      cooldown: toMs(breaker.cooldown ?? '60s', `${owner}: breaker.cooldown`),
    },
    maxDepth: count('maxDepth', definition.maxDepth ?? 3, 0, 10),
    rollover: {
      events: count('rollover.events', rollover.events ?? 2000, 1, 10_000),
      bytes: count('rollover.bytes', rollover.bytes ?? 8 * 1024 * 1024, 1, 16 * 1024 * 1024),
    },
    ...(definition.compensate && { compensate: true }),
    ...(answerSchema && { output: true }),
  };
}

function whole(what: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new Error(`${what} must be a whole number from ${min} to ${max}.`);
}
