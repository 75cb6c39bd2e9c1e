import { canonicalJson, type JsonSchema } from '../../contracts/rules/json';
import { messageOf } from '../../contracts/rules/text';
import { refuseUnknownSettings } from '../../util/options';
import { subschemas } from '../../util/subschemas';
import { type Finding, some } from '../lint/finding';
import type { Tool } from '../tool';
import { breakingChanges } from './breaking-changes';
import { keyOf, LOCK_FILE, type Lock, type LockedTool, readLock, writeLock } from './lock-file';

/** One agent's tools, as `compareLock` and `updateLock` take them. */
export interface AgentTools {
  agent: string;
  tools: readonly Tool[];
  /** Earlier versions that are kept for open runs. */
  retired: readonly Tool[];
}

type LockRule =
  'breaking-change' | 'vanished-version' | 'deprecated-version' | 'compatible-change' | 'unlocked-version';

/** One way in which a tool differs from the lock file. */
export interface LockFinding extends Finding<LockRule> {
  agent: string;
  version: number;
}

type LockChange = Omit<Finding<LockRule>, 'tool'>;

const PROSE = ['description', 'title', 'examples', '$comment', '$schema'];
const UPDATE = 'Update the lock file with "perdure lint --update", and commit it.';

/** How the agents' tools differ from a lock. Without a lock, every version is reported as not yet locked. */
export function compareLock(lock: Lock | undefined, agents: readonly AgentTools[]): LockFinding[] {
  const locked = new Map(lock?.tools.map((entry) => [keyOf(entry), entry]));
  const findings: LockFinding[] = [];
  const report = ({ agent, name, version }: LockedTool, verdict: LockChange | undefined): void => {
    if (verdict) findings.push({ ...verdict, agent, tool: name, version });
  };
  for (const { entry, deprecated } of versionsOf(agents).values()) {
    report(entry, judge(locked.get(keyOf(entry)), entry));
    report(entry, deprecated);
    locked.delete(keyOf(entry));
  }
  for (const entry of locked.values()) {
    if (isUpgradable(entry, agents)) continue;
    report(entry, {
      rule: 'vanished-version',
      severity: 'error',
      message: `Version ${entry.version} is gone, but open runs may still call it.`,
      fix: 'Keep it as a retired tool, or give a newer version an upgrade function. Once no run uses it, run "perdure lint --update --force".',
    });
  }
  return findings;
}

/**
 * Records the agents' tools and gives what differed. It writes nothing while a finding is an error, unless forced:
 * `force` accepts breaking changes and forgets vanished versions.
 */
export async function updateLock(
  agents: readonly AgentTools[],
  options: { path?: string; force?: boolean } = {},
): Promise<{ written: boolean; findings: LockFinding[] }> {
  refuseUnknownSettings(options, ['path', 'force'], 'updateLock');
  const { path = LOCK_FILE, force = false } = options;
  const lock = await readLock(path);
  const findings = compareLock(lock, agents);
  if (!force && findings.some(({ severity }) => severity === 'error')) return { written: false, findings };
  const current = versionsOf(agents);
  // These stay, so that removing `upgrade` later is noticed.
  const upgradable = lock?.tools.filter((entry) => !current.has(keyOf(entry)) && isUpgradable(entry, agents)) ?? [];
  await writeLock(path, [...upgradable, ...Array.from(current.values(), ({ entry }) => entry)]);
  return { written: true, findings };
}

function judge(before: LockedTool | undefined, after: LockedTool): LockChange | undefined {
  const { version } = after;
  if (!before)
    return {
      rule: 'unlocked-version',
      severity: 'warning',
      message: `Version ${version} is not locked yet.`,
      fix: UPDATE,
    };
  if (canonicalJson(before) === canonicalJson(after)) return undefined;
  const breaks = breaksBetween(before, after);
  if (!breaks.length)
    return {
      rule: 'compatible-change',
      severity: 'warning',
      message: `Version ${version} changed compatibly.`,
      fix: UPDATE,
    };
  return {
    rule: 'breaking-change',
    severity: 'error',
    message: `Version ${version} changed in a way that breaks open runs: ${some(breaks, '; ')}.`,
    fix: `Undo the change, or make it a new version that either has an upgrade function or leaves version ${version} retired.`,
  };
}

function breaksBetween(before: LockedTool, after: LockedTool): string[] {
  try {
    return (['input', 'output'] as const).flatMap((side) => {
      const [old, current] = [before[side], after[side]];
      return old ? (current ? breakingChanges(old, current, side) : `${side} lost its schema`) : [];
    });
  } catch (cause) {
    throw new Error(`Cannot compare ${after.name} of ${after.agent} with its lock: ${messageOf(cause)}.`, { cause });
  }
}

function versionsOf(agents: readonly AgentTools[]): Map<string, { entry: LockedTool; deprecated?: LockChange }> {
  const versions: ReturnType<typeof versionsOf> = new Map();
  for (const { agent, tools, retired } of agents) {
    for (const tool of [...tools, ...retired]) {
      const { name, version, inputSchema, outputSchema } = tool;
      const entry = {
        agent,
        name,
        version,
        input: bare(inputSchema),
        ...(outputSchema && { output: bare(outputSchema) }),
      };
      if (versions.has(keyOf(entry))) throw new Error(`Agent ${agent} has ${name}@${version} twice. Remove one.`);
      versions.set(keyOf(entry), { entry, deprecated: deprecation(tool, tools.includes(tool)) });
    }
  }
  return versions;
}

function deprecation({ version, deprecated }: Tool, offered: boolean): LockChange | undefined {
  if (!deprecated) return undefined;
  return {
    rule: 'deprecated-version',
    severity: offered ? 'warning' : 'info',
    message: `Version ${version} is deprecated: ${deprecated}`,
    fix: offered ? 'New runs are still offered it: replace it and retire it.' : 'Remove it once no run uses it.',
  };
}

function isUpgradable(entry: LockedTool, agents: readonly AgentTools[]): boolean {
  const tools = agents.find(({ agent }) => agent === entry.agent)?.tools ?? [];
  return tools.some(({ name, version, upgrade }) => name === entry.name && version > entry.version && upgrade);
}

/** A schema without what can change freely: its prose, and the order of its sets. */
function bare(schema: JsonSchema): JsonSchema {
  const copy: JsonSchema = JSON.parse(JSON.stringify(schema));
  for (const [part] of subschemas(copy)) {
    for (const keyword of PROSE) delete part[keyword];
    for (const set of [part.required, part.enum])
      if (Array.isArray(set)) set.sort((a, b) => (canonicalJson(a) < canonicalJson(b) ? -1 : 1));
  }
  return copy;
}
