import { z } from 'zod';
import { defineTool } from '../tools/define/define';
import type { PolicyOptions, RunContext, Tool } from '../tools/tool';
import { type Fields, settings } from '../util/option-schemas';
import { parseOptions } from '../util/options';
import type { Agent } from './agent';

/** The options of `agentTool`. */
export interface AgentToolOptions extends Pick<PolicyOptions, 'alone' | 'approvalTimeout'> {
  /** Default: the agent's name. */
  name?: string;
  /** Default: the agent's description. */
  description?: string;
  /** The fraction of the caller's remaining budget that the calls of one turn may spend together. Default 0.5. */
  budgetShare?: number;
  needsApproval?: boolean | ((args: { task: string }, run: { context: RunContext }) => boolean | Promise<boolean>);
}

const OPTIONS = settings({
  name: z.string().optional(),
  description: z.string().optional(),
  budgetShare: z.number('must be above 0 and at most 1').positive().max(1).default(0.5),
  // `defineTool` checks these.
  needsApproval: z.custom<AgentToolOptions['needsApproval']>().optional(),
  alone: z.custom<AgentToolOptions['alone']>().optional(),
  approvalTimeout: z.custom<AgentToolOptions['approvalTimeout']>().optional(),
} satisfies Fields<AgentToolOptions>);

/** A tool that carries the agent which it starts, so that a worker needs only the caller in its list. */
export type AgentTool = Tool<{ task: string }> & { readonly subAgent?: Agent };

/** Makes an agent a tool of another. Each call is a run of its own. Give a name for an agent that calls itself. */
export function agentTool(agent: Agent | string, options: AgentToolOptions = {}): AgentTool {
  const { name: agentName, description }: Pick<Agent, 'name' | 'description'> =
    typeof agent === 'string' ? { name: agent } : agent;
  const owner = `agentTool(${JSON.stringify(agentName)})`;
  const { budgetShare, ...chosen } = parseOptions(OPTIONS, options, owner);
  const tool = defineTool({
    ...chosen,
    name: chosen.name ?? agentName.replaceAll('.', '_'),
    description: chosen.description ?? description ?? `Hand a task to the ${agentName} agent and get its answer.`,
    input: z.object({
      task: z.string().regex(/\S/).describe('The whole task. The agent sees nothing else of this conversation.'),
    }),
    run() {
      throw new Error(`This tool now starts the agent ${agentName}, which a run that began earlier cannot do.`);
    },
  });
  return {
    ...tool,
    delegate: { agent: agentName, budgetShare },
    ...(typeof agent !== 'string' && { subAgent: agent }),
  };
}
