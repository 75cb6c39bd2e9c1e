import { assertFits } from '../contracts/rules/limits';
import { MAX } from '../contracts/rules/sizes';
import { messageOf } from '../contracts/rules/text';
import { RUN_PROGRAM } from '../contracts/wire/plan';
import { planTool } from '../tools/define/plan';
import type { Tool, ToolSource } from '../tools/tool';
import { refuseUnknownSettings } from '../util/options';
import type { Agent } from './agent';
import type { AgentTool } from './agent-tool';
import { assertNames, assertPriced, isTool } from './define-agent';
import { OpenSource } from './open-source';

/** An agent whose tool sources are connected. */
export interface OpenAgent {
  agent: Agent;
  tools: Tool[];
}

export interface OpenAgents {
  /** Those that were given, then their sub-agents. */
  agents: OpenAgent[];
  /** Asks an agent's sources for their tools again. Gives the agent anew when they have changed. */
  refresh(name: string): Promise<OpenAgent | undefined>;
  close(): Promise<void>;
}

/** Connects the agents' tool sources, each once however many agents share it. */
export async function openAgents(
  given: readonly Agent[],
  options: { warn?(message: string): void } = {},
): Promise<OpenAgents> {
  refuseUnknownSettings(options, ['warn'], 'openAgents');
  const { warn = console.warn } = options;
  const agents = withSubAgents(given);
  const sources = [
    ...new Set(agents.flatMap(({ tools }) => tools.filter((tool): tool is ToolSource => !isTool(tool)))),
  ];
  const opened = new Map<ToolSource, OpenSource>();
  const close = async (): Promise<void> =>
    void (await Promise.allSettled([...opened.values()].map((source) => source.open.close?.())));
  const withTools = (agent: Agent): OpenAgent => ({
    agent,
    tools: agent.tools.flatMap((tool) => (isTool(tool) ? tool : (opened.get(tool)?.tools ?? []))),
  });
  try {
    const results = await Promise.allSettled(
      sources.map(async (source) => opened.set(source, new OpenSource(await source.open({ warn }), warn))),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    const open = agents.map(withTools);
    for (const each of open) assertUsable(each, open);
    warnOfUnsharedKeys(open, warn);
    const seen = new Map(open.map((each) => [each.agent.name, each]));
    const refresh = async (name: string): Promise<OpenAgent | undefined> => {
      const own = seen.get(name)?.agent.tools.flatMap((tool) => opened.get(tool as ToolSource) ?? []);
      if (!own?.length) return undefined;
      await Promise.all(own.map((source) => source.refresh()));
      const { agent, tools } = seen.get(name) as OpenAgent;
      const now = withTools(agent);
      if (now.tools.length === tools.length && now.tools.every((tool, index) => tool === tools[index]))
        return undefined;
      seen.set(name, now);
      try {
        assertUsable(now, [...seen.values()]);
        return now;
      } catch (error) {
        return void warn(`${messageOf(error)} The agent keeps its earlier tools.`);
      }
    };
    return { agents: open, refresh, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function withSubAgents(given: readonly Agent[]): Agent[] {
  if (!Array.isArray(given) || !given.every((agent) => agent?.plan))
    throw new Error('agents must be a list of what defineAgent() returns.');
  const agents = new Set<Agent>(given);
  const names = new Set<string>();
  for (const { name, tools, retired } of agents) {
    if (names.has(name)) throw new Error(`Two agents are named ${name}. Rename one.`);
    names.add(name);
    for (const { subAgent } of [...tools, ...retired] as AgentTool[]) if (subAgent) agents.add(subAgent);
  }
  return [...agents];
}

/** Giving one tool to two agents looks as if it would share its keys between them. */
function warnOfUnsharedKeys(agents: OpenAgent[], warn: (message: string) => void): void {
  const ungrouped = agents.flatMap(({ tools }) => tools.filter(({ sharing }) => sharing && !sharing.group));
  for (const { name } of new Set(ungrouped.filter((tool, index) => ungrouped.indexOf(tool) < index)))
    warn(`Several agents have the tool ${name}, and each keeps keys of its own. To share them, give it a keyGroup.`);
}

function assertUsable(top: OpenAgent, all: OpenAgent[]): void {
  const { agent, tools } = top;
  const owner = `Agent "${agent.name}"`;
  assertNames(owner, tools, agent.retired);
  if (agent.codeMode && tools.some(({ name }) => name === RUN_PROGRAM))
    throw new Error(`${owner}: in code mode, ${RUN_PROGRAM} is the name of a built-in tool. Rename yours.`);
  assertFits(
    `${owner}: the catalog of tools`,
    tools.map(planTool),
    MAX.catalogBytes,
    'Divide the tools among sub-agents.',
  );
  const stray =
    typeof agent.routing === 'object' &&
    agent.routing.pinned?.find((name) => !tools.some((tool) => tool.name === name));
  if (stray) throw new Error(`${owner}: routing.pinned names ${stray}, which is not one of its tools.`);

  const below = new Set([top]);
  for (const caller of below)
    for (const { delegate } of caller.tools) {
      const subAgent = all.find((each) => each.agent.name === delegate?.agent);
      if (subAgent) below.add(subAgent);
      else if (delegate)
        throw new Error(`Agent "${caller.agent.name}" calls the agent ${delegate.agent}. Add that one to agents.`);
    }
  // A dollar limit counts what sub-agents spend.
  if (agent.plan.limits.dollars !== undefined) for (const spender of below) assertPriced(spender.agent, owner);

  // Keys are shared under a tool's name, so one tool's call would be answered with the other's result.
  const keyed = [...below].flatMap((each) => each.tools.filter((tool) => tool.key));
  const twin = keyed.find((a) => keyed.some((b) => a.name === b.name && a.description !== b.description));
  if (twin)
    throw new Error(
      `${owner} and its sub-agents share their keys, but have different tools named ${twin.name} with a key. Rename one.`,
    );
}
