import type { Agent, Model, Tool, ToolSource } from '../index';
import { scriptedModel } from './scripted-model';

/** One model for every agent, or a model for each agent by its name. */
export type Models = Model | Record<string, Model>;

type ToolEntry = (Tool & { subAgent?: Agent }) | ToolSource;

/** Copies agents and their sub-agents with other models and tools. It gives every agent that it came to. */
export function rewire(agents: readonly Agent[], models: Models | undefined, change: (tool: Tool) => Tool): Agent[] {
  // What was shared stays shared: a worker refuses two agents of one name, and opens each source once.
  const copies = new Map<Agent, Agent>();
  const sources = new Map<ToolSource, ToolSource>();

  // A deployed agent is being tested, and the rig has no worker on its tools' own queues.
  const wrap = (tool: Tool): Tool =>
    change(models ? { ...tool, policy: { ...tool.policy, taskQueue: undefined } } : tool);

  function copyEntry(entry: ToolEntry): ToolEntry {
    if ('run' in entry) return entry.subAgent ? { ...entry, subAgent: copyAgent(entry.subAgent) } : wrap(entry);
    const open: ToolSource['open'] = async (options) => {
      const opened = await entry.open(options);
      const refresh = opened.refresh && (async () => (await opened.refresh?.())?.map(wrap));
      return { tools: opened.tools.map(wrap), refresh, close: async () => opened.close?.() };
    };
    if (!sources.has(entry)) sources.set(entry, { open });
    return sources.get(entry) as ToolSource;
  }

  function copyAgent(agent: Agent): Agent {
    const copy = copies.get(agent) ?? {
      ...(models ? withModel(agent, modelFor(agent, models)) : agent),
      tools: agent.tools.map(copyEntry),
      retired: agent.retired.map(copyEntry) as Tool[],
    };
    copies.set(agent, copy);
    return copy;
  }

  agents.forEach(copyAgent);
  const all = [...copies.values()];
  const names = all.map(({ name }) => name);
  const stray = models && !isModel(models) && Object.keys(models).find((name) => !names.includes(name));
  if (stray) throw new Error(`model names the agent ${stray}, but the agents are: ${names.join(', ')}.`);
  return all;
}

function isModel(models: Models): models is Model {
  return typeof models.reply === 'function';
}

function modelFor({ name }: Agent, models: Models): Model {
  if (isModel(models)) return models;
  return (
    (Object.hasOwn(models, name) && models[name]) ||
    scriptedModel(() => {
      throw new Error(`The agent ${name} was started, but has no model in this test. Add ${name} to model: { ... }.`);
    })
  );
}

/** The agent with `model` in place of its own, its fallbacks and the one that repairs, and with the default router. */
function withModel(agent: Agent, model: Model): Agent {
  const { onInvalidCall } = agent.plan;
  const repairs = typeof onInvalidCall === 'object' ? { repairWith: model.spec } : onInvalidCall;
  // Any router may call an API, or wrap one that does.
  const routing = typeof agent.routing === 'object' ? { ...agent.routing, router: undefined } : agent.routing;
  return { ...agent, routing, models: [model], plan: { ...agent.plan, models: [model.spec], onInvalidCall: repairs } };
}
