import type { z } from 'zod';
import { assertFits, toLimits } from '../contracts/rules/limits';
import { MAX } from '../contracts/rules/sizes';
import { isFullyPriced } from '../contracts/wire/model';
import { RESERVED_TOOL_NAMES } from '../contracts/wire/plan';
import type { Model } from '../models/model';
import { loadSandbox } from '../tools/program/sandbox';
import { zodContract } from '../tools/schema/zod-contract';
import { assertZod } from '../tools/schema/zod-json-schema';
import type { RunContext, Tool, ToolSource } from '../tools/tool';
import { parseOptions } from '../util/options';
import type { Agent, AgentDefinition } from './agent';
import { AGENT_OPTIONS, type AgentOptions } from './agent-options';
import { GUARDRAIL_KINDS } from './guardrails';

/** Makes an agent. A definition that could not work throws here, at start-up, with the fix. */
export function defineAgent<
  const Name extends string,
  Output extends z.core.$ZodType = z.core.$ZodType,
  Context extends z.core.$ZodType = z.core.$ZodType<RunContext, RunContext>,
>(definition: AgentDefinition<Name, Output, Context>): Agent<Name, z.output<Output>, z.input<Context>> {
  const owner = `Agent ${JSON.stringify(definition?.name)}`;
  const options = parseOptions(AGENT_OPTIONS, definition, owner);
  const { description, model, fallbackModels, tools, retired, onInvalidCall, routing, codeMode } = options;
  if (codeMode) loadSandbox();
  assertNames(owner, tools.filter(isTool), retired);
  const repairers = typeof onInvalidCall === 'object' ? [onInvalidCall.repairWith] : [];
  const models: [Model, ...Model[]] = [model, ...fallbackModels, ...repairers];
  const output = definition.output && zodContract(definition.output, `${owner}: output`);
  const plan = toPlan(options, owner, output?.jsonSchema);
  const { context, instructions, offer, guardrails } = definition as unknown as AgentDefinition;
  if (context) assertZod(context, `${owner}: context`);
  const computed = { offer, instructions: typeof instructions === 'function' ? instructions : undefined };
  const perRun = { context: context as Agent<Name, Output, z.input<Context>>['context'], guardrails, computed };
  const agent = {
    name: definition.name,
    description,
    tools,
    retired,
    models,
    output,
    routing,
    plan,
    codeMode,
    ...perRun,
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

function toPlan(options: AgentOptions, owner: string, answerSchema: object | undefined): Agent['plan'] {
  const { onInvalidCall } = options;
  const format =
    answerSchema &&
    `Your final answer must be JSON alone, and must fit this JSON Schema:\n${JSON.stringify(answerSchema)}`;
  const instructions = [typeof options.instructions === 'string' && options.instructions, format]
    .filter(Boolean)
    .join('\n\n');
  assertFits(`${owner}: instructions`, instructions, MAX.instructionsBytes, 'Move reference material to a tool.');
  const guardrails = GUARDRAIL_KINDS.filter((kind) => options.guardrails?.[kind]);
  const isPerRun = options.context || options.offer || typeof options.instructions === 'function';
  return {
    agent: options.name,
    instructions,
    models: [options.model.spec, ...options.fallbackModels.map(({ spec }) => spec)],
    failoverAttempts: options.failoverAttempts,
    limits: { turns: 100, ...toLimits(options.limits, owner) },
    onInvalidCall: typeof onInvalidCall === 'object' ? { repairWith: onInvalidCall.repairWith.spec } : onInvalidCall,
    corrections: options.corrections,
    parallelCalls: options.parallelCalls,
    inlineBytes: options.inlineBytes,
    unavailableAfter: options.unavailableAfter,
    breaker: options.breaker,
    maxDepth: options.maxDepth,
    rollover: options.rollover,
    ...(options.compensate && { compensate: true }),
    ...(options.followUps === 'latest' && { followUps: 'latest', needs: 2 }),
    ...(guardrails.length > 0 && { guardrails, needs: 2 }),
    ...((isPerRun || options.codeMode) && { needs: 2 }),
    ...(answerSchema && { output: true }),
  };
}
