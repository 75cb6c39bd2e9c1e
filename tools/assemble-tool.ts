import { jsonBytes } from '../contracts/json';
import { formatBytes, MAX } from '../contracts/sizes';
import { POLICY_SETTINGS, toPolicy } from './policy';
import { TOOL_NAME } from './schema/object-root';
import type { PolicyOptions, Tool, ToolBehaviour } from './tool';

/** All of a tool but its schemas, as a user writes it. */
interface Settings extends PolicyOptions, ToolBehaviour<unknown, unknown> {
  name: string;
  version?: number;
  description: string;
  needsApproval?: unknown;
  fallback?: unknown;
  deprecated?: string;
}

type Checks = Pick<Tool, 'inputSchema' | 'parseInput' | 'outputSchema' | 'parseOutput'>;

const HOOKS = ['key', 'reconcile', 'compensate', 'upgrade'] as const;
const FUNCTIONS = ['run', ...HOOKS] as const;
export const TOOL_SETTINGS = [
  ...['name', 'version', 'description', 'needsApproval', 'fallback', 'deprecated'],
  ...HOOKS,
  ...POLICY_SETTINGS,
];

/** Checks a tool's settings and joins them to its schemas, wherever those came from. `owner` names it in errors. */
export function assembleTool(settings: Settings, checks: Checks, owner: string): Tool {
  const { name, version = 1, description, needsApproval, fallback, deprecated } = settings;
  const policy = toPolicy(settings, owner);
  const fault = settingsFault(settings) ?? sizeFault(jsonBytes({ name, description, inputSchema: checks.inputSchema }));
  if (fault) throw new Error(`${owner}: ${fault}.`);
  const tool: Tool = { name, version, description: description.toWellFormed(), policy, ...checks, run: settings.run };
  for (const key of FUNCTIONS) if (settings[key]) Object.assign(tool, { [key]: settings[key].bind(settings) });
  if (needsApproval) tool.needsApproval = asFunction(needsApproval) as () => boolean;
  if (fallback !== undefined) tool.fallback = asFunction(fallback);
  return deprecated ? { ...tool, deprecated } : tool;
}

function asFunction(value: unknown): () => unknown {
  return typeof value === 'function' ? (value as () => unknown) : () => value;
}

function settingsFault(settings: Settings): string | undefined {
  const { name, version = 1, description, effect, needsApproval = false, deprecated = '' } = settings;
  if (typeof name !== 'string' || !TOOL_NAME.test(name)) return 'a name must be 1 to 128 letters, digits, _ or -';
  if (!Number.isSafeInteger(version) || version < 1) return 'version must be a whole number of at least 1';
  if (typeof description !== 'string' || !description.trim())
    return 'add a description that tells the model what it does';
  for (const key of FUNCTIONS)
    if (typeof settings[key] !== 'function' && (key === 'run' || settings[key] !== undefined))
      return `${key} must be a function`;
  for (const key of ['key', 'reconcile'] as const)
    if (settings[key] && effect !== 'once')
      return `${key} is used only by run-once tools. Add effect: 'once', or remove it`;
  if (settings.compensate && effect === 'read')
    return "a 'read' tool has nothing to undo. Remove compensate, or change effect";
  if (!['boolean', 'function'].includes(typeof needsApproval)) return 'needsApproval must be true, false or a function';
  return typeof deprecated === 'string' ? undefined : 'deprecated must be a text that says what to use instead';
}

function sizeFault(bytes: number): string | undefined {
  if (bytes <= MAX.toolBytes) return undefined;
  const size = `${formatBytes(bytes)}, over the limit of ${formatBytes(MAX.toolBytes)}`;
  return `its description and schema are ${size}. Shorten them, or move long lists into a lookup tool`;
}
