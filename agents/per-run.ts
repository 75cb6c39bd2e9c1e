// What an agent makes of one run's context.

import { assertFits } from '../contracts/rules/limits';
import { MAX } from '../contracts/rules/sizes';
import { toContent } from '../tools/result/content';
import { toFieldErrors } from '../tools/schema/field-errors';
import { validateWithZod } from '../tools/schema/zod-faults';
import type { RunContext, Tool } from '../tools/tool';
import type { Agent } from './agent';

/** A run's context that the agent's schema refuses. */
export class BadContext extends Error {}

export function isPerRun({ context, computed, plan }: Agent): boolean {
  return Boolean(context || computed?.instructions || computed?.offer || plan.guardrails?.includes('message'));
}

/** The context with the schema's defaults. Fields that the schema does not name stay, for tools and sub-agents. */
export async function checkContext({ name, context: schema }: Agent, given: RunContext): Promise<RunContext> {
  if (!schema) return given;
  const parsed = await validateWithZod(schema, given);
  if (!parsed.faults) return { ...given, ...(toContent(parsed.value).result as RunContext) };
  const faults = toFieldErrors(parsed.faults).map(({ field, issue }) => `${field}: ${issue}`);
  throw new BadContext(
    `The context does not fit the agent ${name}. ${faults.join('; ')}. Start a new run with one that does.`,
  );
}

export async function instructionsFor({ computed, plan }: Agent, context: RunContext): Promise<string> {
  if (!computed?.instructions) return plan.instructions;
  const own: unknown = await computed.instructions({ context });
  if (typeof own !== 'string') throw new Error('instructions must return text.');
  const instructions = [own.toWellFormed(), plan.instructions].filter(Boolean).join('\n\n');
  assertFits('The text of instructions', instructions, MAX.instructionsBytes, 'Move reference material to a tool.');
  return instructions;
}

/** One character for each tool: `1` if the run is not offered it. */
export async function hiddenFrom(
  { computed }: Agent,
  tools: readonly Tool[],
  context: RunContext,
): Promise<string | undefined> {
  const offer = computed?.offer;
  if (!offer) return undefined;
  const offered = await Promise.all(
    tools.map(async ({ name, description, inputSchema }) => offer({ name, description, inputSchema }, { context })),
  );
  return offered.map((isOffered) => (isOffered ? '0' : '1')).join('');
}
