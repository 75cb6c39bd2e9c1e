import { z } from 'zod';
import { jsonBytes } from '../../contracts/rules/json';
import { formatBytes, MAX } from '../../contracts/rules/sizes';
import { duration, func, settings, text, whole } from '../../util/option-schemas';
import { parseOptions } from '../../util/options';
import { TOOL_NAME } from '../schema/object-root';
import type { SharingOptions, Tool, ToolBehaviour } from '../tool';
import { POLICY_FIELDS, QUICK_MS, toPolicy } from './policy';

type Checks = Pick<Tool, 'inputSchema' | 'parseInput' | 'outputSchema' | 'parseOutput'>;

const KEY_LIFETIME_MS = 90 * 86_400_000;
const FUNCTIONS = ['run', 'key', 'reconcile', 'compensate', 'upgrade'] as const;

/** What a user may set for a tool, wherever its schemas and its `run` come from. */
export const TOOL_FIELDS = {
  name: z.string('must be 1 to 128 letters, digits, _ or -').regex(TOOL_NAME),
  version: whole(1).default(1),
  description: z.string('must tell the model what the tool does').regex(/\S/),
  needsApproval: z.union([z.boolean(), func()], 'must be true, false or a function').optional(),
  fallback: z.unknown().optional(),
  deprecated: z.string('must be a text that says what to use instead').optional(),
  key: func().optional(),
  keyScope: func<NonNullable<SharingOptions['keyScope']>>().optional(),
  keyLifetime: duration({ min: '1 s', max: '3650 days' }).optional(),
  keyGroup: text.optional(),
  reconcile: func().optional(),
  compensate: func().optional(),
  upgrade: func().optional(),
  ...POLICY_FIELDS,
};

const TOOL = settings({
  ...TOOL_FIELDS,
  input: z.unknown().optional(),
  output: z.unknown().optional(),
  run: func(),
}).superRefine((tool, context) => {
  for (const name of ['key', 'keyScope', 'reconcile', 'settle'] as const)
    if (tool[name] !== undefined && tool.effect !== 'once')
      context.addIssue(`${name} is used only by run-once tools. Add effect: 'once', or remove it`);
  if (tool.keyScope && !tool.key)
    context.addIssue('keyScope shares keys between runs, so the tool needs a key. Add one');
  for (const name of ['keyLifetime', 'keyGroup'] as const)
    if (tool[name] !== undefined && !tool.keyScope)
      context.addIssue(`${name} is used only by keys that runs share. Add keyScope, or remove it`);
  if (tool.quick && tool.effect === 'once')
    context.addIssue("a quick tool runs again if its worker dies, so it cannot have effect: 'once'. Remove quick");
  for (const name of ['taskQueue', 'concurrency', 'rateLimit'] as const)
    if (tool.quick && tool[name] !== undefined)
      context.addIssue(`a quick tool passes through no task queue, so it cannot have ${name}. Remove one of the two`);
  if (tool.quick && (tool.timeout ?? 0) > QUICK_MS)
    context.addIssue(`a quick tool's timeout can be at most ${QUICK_MS / 1000} s. Shorten it, or remove quick`);
  if (tool.compensate && tool.effect === 'read')
    context.addIssue("a 'read' tool has nothing to undo. Remove compensate, or change effect");
});

/** Checks a tool's definition, then joins it to the schemas that `makeChecks` gives. `owner` names it in errors. */
export function assembleTool(
  definition: ToolBehaviour<unknown, unknown> & { fallback?: unknown },
  makeChecks: () => Checks,
  owner: string,
): Tool {
  const options = parseOptions(TOOL, definition, owner);
  const { name, version, description, needsApproval, deprecated } = options;
  const checks = makeChecks();
  const bytes = jsonBytes({ name, description, inputSchema: checks.inputSchema });
  if (bytes > MAX.toolBytes)
    throw new Error(
      `${owner}: its description and schema are ${formatBytes(bytes)}, over the limit of ${formatBytes(MAX.toolBytes)}. ` +
        'Shorten them, or move long lists into a lookup tool.',
    );
  const policy = toPolicy(options);
  const tool: Tool = { name, version, description: description.toWellFormed(), policy, ...checks, run: definition.run };
  for (const key of FUNCTIONS) if (definition[key]) Object.assign(tool, { [key]: definition[key].bind(definition) });
  const { keyScope, keyLifetime: lifetime = KEY_LIFETIME_MS, keyGroup: group } = options;
  if (keyScope) Object.assign(tool, { sharing: { scope: keyScope.bind(definition), lifetime, group } });
  if (needsApproval) tool.needsApproval = asFunction(needsApproval) as () => boolean;
  // Read from the definition, since `null` is a fallback too.
  if (definition.fallback !== undefined) tool.fallback = asFunction(definition.fallback);
  return deprecated ? { ...tool, deprecated } : tool;
}

function asFunction(value: unknown): () => unknown {
  return typeof value === 'function' ? (value as () => unknown) : () => value;
}
