import type { Command } from 'commander';
import type { JsonObject } from '../../contracts/rules/json';
import { assertContext } from '../../contracts/rules/limits';
import { messageOf, nearestFirst } from '../../contracts/rules/text';
import { type Agent, callTool, openAgents, type Tool } from '../../index';
import { count } from '../../util/count';
import { holdSharedResources } from '../../util/shared-resource';
import { stackFrames } from '../../util/stack-frames';
import { chooseAgent, loadConfig } from '../config';
import { EXIT } from '../exit';
import { agentFlag, type ConfigFlags, configFlag, contextFlag, jsonFlag } from '../options';
import { note, printExact, report, warn } from '../output';

interface Flags extends ConfigFlags {
  agent?: string;
  context?: JsonObject;
}

export function define(command: Command): void {
  command
    .argument('<tool>', "the tool's name")
    .argument('[arguments]', 'a JSON object', '{}')
    .addOption(agentFlag())
    .addOption(contextFlag())
    .addOption(configFlag())
    .addOption(jsonFlag())
    .action(call);
}

async function call(name: string, input: string, flags: Flags): Promise<void> {
  assertContext(flags.context);
  const { agents } = await loadConfig(flags);
  const chosen = agents.filter((agent) => agent.name === (flags.agent ?? agent.name));
  const own = (agent: Agent): Tool[] => agent.tools.filter((tool) => 'parseInput' in tool);
  const atHand = findTool(
    name,
    chosen.map((agent) => ({ agent, tools: own(agent) })),
  );
  if (atHand) return perform(atHand, input, flags);

  // Only now are MCP servers started.
  const open = await openAgents(chosen.length ? chosen : agents, { warn });
  try {
    const wanted =
      flags.agent &&
      chooseAgent(
        open.agents.map(({ agent }) => agent),
        flags.agent,
      );
    const owners = open.agents.filter(({ agent }) => agent === (wanted || agent));
    const tool = findTool(name, owners);
    if (tool) return await perform(tool, input, flags);
    const names = new Set(owners.flatMap(({ tools }) => tools.map((each) => each.name)));
    const nearest = nearestFirst(name, [...names])
      .slice(0, 10)
      .join(', ');
    throw new Error(
      `There is no tool named "${name}". ${nearest ? `The nearest are: ${nearest}.` : 'Add it to an agent.'}`,
    );
  } finally {
    await open.close();
  }
}

function findTool(name: string, agents: { agent: Agent; tools: Tool[] }[]): Tool | undefined {
  const owners = agents.filter(({ tools }) => tools.some((tool) => tool.name === name));
  const [tool, other] = new Set(owners.flatMap(({ tools }) => tools.filter((each) => each.name === name)));
  if (!other) return tool;
  const names = owners.map(({ agent }) => agent.name).join(', ');
  throw new Error(`Several different tools are named ${name}. Pass --agent with one of: ${names}.`);
}

async function perform(tool: Tool, input: string, flags: Flags): Promise<void> {
  const release = holdSharedResources();
  const result = await callTool(tool, input, {
    context: flags.context,
    onError: (error, { source, attempt }) =>
      note(
        `${tool.name} threw in ${source}, attempt ${attempt}: ${messageOf(error)}\n${stackFrames(error)}`.trim(),
        'dim',
      ),
  });
  await release((error) => warn(`A shared resource could not be closed: ${messageOf(error)}`));
  if (result.error) process.exitCode = EXIT.error;
  report(flags, result, () => {
    printExact(result.text);
    if (result.images.length)
      note(`The model would also see ${count(result.images.length, 'image')}. --json has the data.`);
  });
}
