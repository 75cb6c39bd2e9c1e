import { createHash } from 'node:crypto';
import type { ModelSpec } from '../contracts/model';
import type { Plan, PlannedTool } from '../contracts/plan';
import type { Model } from '../models/model';
import { planTool } from '../tools/plan-tool';
import { readResultTool } from '../tools/read-result';
import { findToolsTool, type Rank, ranker } from '../tools/routing/find-tools';
import type { Tool } from '../tools/tool';
import type { Agent } from './agent';
import type { OpenAgent } from './open-agents';

const ROUTE_ABOVE = 50;

/** A plan with its tools. */
export interface Catalog {
  plan: Omit<Plan, 'features'>;
  tools: PlannedTool[];
}

/** An agent as one worker has it: the plan for new runs, and the code behind the plans of all runs. */
export class DeployedAgent {
  readonly agent: Agent;
  readonly catalog: Catalog;
  /** The current tools, the built-in ones, and the retired ones. */
  readonly tools: Tool[];
  private readonly byName = new Map<string, Tool[]>();
  private readonly rank: Rank;
  private readonly k: number | undefined;

  constructor(
    { agent, tools }: OpenAgent,
    {
      loadBlob,
      warn,
    }: { loadBlob(id: string): Promise<Uint8Array | undefined>; warn(message: string, cause: unknown): void },
  ) {
    const routed = agent.routing ?? tools.length > ROUTE_ABOVE;
    const { router, k = 10, pinned = [] } = typeof routed === 'object' ? routed : {};
    this.agent = agent;
    this.k = routed ? k : undefined;
    this.rank = ranker(
      tools.filter(({ name }) => !pinned.includes(name)),
      router,
      warn,
    );

    const readResult = readResultTool(loadBlob, agent.plan.inlineBytes);
    const findTools = findToolsTool(this.rank, tools.length);
    const builtIn = tools.length ? [readResult, ...(routed ? [findTools] : [])] : [];
    const planned = [...tools, ...builtIn].map(planTool);
    const plan = { ...agent.plan, ...(routed && { pinned: [...pinned, ...builtIn.map(({ name }) => name)] }) };
    const digest = createHash('sha256')
      .update(JSON.stringify([plan, planned]))
      .digest('base64url')
      .slice(0, 22);
    this.catalog = { plan: { ...plan, digest }, tools: planned };

    // An open run may use a built-in tool that new runs no longer get.
    this.tools = [...tools, readResult, findTools, ...agent.retired];
    for (const tool of this.tools) this.byName.set(tool.name, [...(this.byName.get(tool.name) ?? []), tool]);
  }

  /** The tool of that version, or else a later one that can upgrade its arguments. */
  findTool(name: string, version: number): Tool | undefined {
    const versions = this.byName.get(name);
    return (
      versions?.find((tool) => tool.version === version) ??
      versions?.find((tool) => tool.upgrade && tool.version > version)
    );
  }

  /** For a routed catalog, the tools to offer for a task. */
  async route(task: string): Promise<string[] | undefined> {
    return this.k === undefined ? undefined : this.rank(task, this.k);
  }

  /**
   * A connection that can carry requests for the pinned model at `place` in the plan. When a deploy has dropped its
   * whole provider, the agent's present model answers as itself: that is better than a run that can never go on.
   */
  findModel(spec: ModelSpec, place: number): { model: Model; spec: ModelSpec } {
    const { models } = this.agent;
    // A fallback may be the same model through another client, so its place decides first.
    const kin = [models.at(place), ...models].filter((model) => model?.spec.provider === spec.provider);
    const model = kin.find((each) => each?.spec.id === spec.id) ?? kin[0];
    return model ? { model, spec } : { model: models[0], spec: models[0].spec };
  }
}
