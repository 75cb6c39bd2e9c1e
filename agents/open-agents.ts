import { assertFits } from '../contracts/limits';
import { MAX } from '../contracts/sizes';
import { planTool } from '../tools/plan-tool';
import type { OpenTools, Tool, ToolSource } from '../tools/tool';
import type { Agent } from './agent';
import type { AgentTool } from './agent-tool';
import { assertNames, assertPriced, isTool } from './define-agent';

/** An agent whose tool sources are connected. */
export interface OpenAgent {
  agent: Agent;
  tools: Tool[];
}

export interface OpenAgents {
  /** Those that were given, then their sub-agents. */
  agents: OpenAgent[];
  close(): Promise<void>;
}

/** Connects the agents' tool sources, each once however many agents share it. */
export async function openAgents(
  given: readonly Agent[],
  { warn = console.warn }: { warn?(message: string): void } = {},
): Promise<OpenAgents> {
  const agents = withSubAgents(given);
  const sources = [
    ...new Set(agents.flatMap(({ tools }) => tools.filter((tool): tool is ToolSource => !isTool(tool)))),
  ];
  const opened = new Map<ToolSource, OpenTools>();
  const close = async (): Promise<void> =>
    void (await Promise.allSettled([...opened.values()].map((source) => source.close?.())));
  try {
    const results = await Promise.allSettled(
      sources.map(async (source) => opened.set(source, await source.open({ warn }))),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    const open = agents.map((agent) => ({
      agent,
      tools: agent.tools.flatMap((tool) => (isTool(tool) ? tool : (opened.get(tool)?.tools ?? []))),
    }));
    for (const each of open) assertUsable(each, open);
    return { agents: open, close };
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

function assertUsable(top: OpenAgent, all: OpenAgent[]): void {
  const { agent, tools } = top;
  const owner = `Agent "${agent.name}"`;
  assertNames(owner, tools, agent.retired);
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
