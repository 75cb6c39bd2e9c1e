import { type OpenAgent, openAgents } from '../index';
import { loadConfig } from './config';
import type { ConfigFlags } from './options';
import { warn } from './output';

/** The config's agents and sub-agents, with their tools' definitions. MCP servers are closed again, so none can be called. */
export async function describeAgents(flags: ConfigFlags): Promise<{ listed: OpenAgent[]; all: OpenAgent[] }> {
  const { agents } = await loadConfig(flags);
  const open = await openAgents(agents, { warn });
  await open.close();
  return { listed: open.agents.filter(({ agent }) => agents.includes(agent)), all: open.agents };
}
