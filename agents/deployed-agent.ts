import { createHash } from 'node:crypto';
import type { ModelSpec } from '../contracts/wire/model';
import type { Plan, PlannedTool } from '../contracts/wire/plan';
import { RUN_PROGRAM } from '../contracts/wire/plan';
import { findCarrier } from '../models/find-carrier';
import type { Model } from '../models/model';
import { planTool } from '../tools/define/plan';
import { programTool } from '../tools/program/program-tool';
import { readResultTool } from '../tools/result/read';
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
  private readonly rankers = new WeakMap<Catalog, Rank>();
  private readonly makeRanker: (catalog: Catalog) => Rank;
  /** The tools that new runs can be offered. */
  readonly current: Tool[];
  private readonly readResult: Tool;
  private readonly pinned: string[] | undefined;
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
    this.makeRanker = ({ plan, tools: planned }) => {
      const callable = planned.filter(
        ({ name, version }) => !plan.pinned?.includes(name) && this.findTool(name, version),
      );
      return ranker(callable, router, warn);
    };

    const readResult = readResultTool(loadBlob, agent.plan.inlineBytes);
    this.current = tools;
    this.readResult = readResult;
    this.pinned = routed ? pinned : undefined;
    this.catalog = this.catalogOf(tools, agent.plan.instructions);
    // An open run may use a built-in tool that new runs no longer get.
    this.tools = [...tools, readResult, findToolsTool(tools.length), ...agent.retired];
    if (!this.tools.some(({ name }) => name === RUN_PROGRAM)) this.tools.push(programTool([]));
    for (const tool of this.tools) this.byName.set(tool.name, [...(this.byName.get(tool.name) ?? []), tool]);
  }

  /** The catalog of a run that has instructions of its own, or that lacks the tools marked in `hidden`. */
  catalogFor(instructions: string, hidden = ''): Catalog {
    if (instructions === this.agent.plan.instructions && !hidden.includes('1')) return this.catalog;
    return this.catalogOf(
      this.current.filter((_, index) => hidden[index] !== '1'),
      instructions,
    );
  }

  /** Runs share what workers cache under a digest, so it covers every word that the model is shown. */
  private catalogOf(tools: Tool[], instructions: string): Catalog {
    const builtIn = tools.length
      ? [
          this.readResult,
          ...(this.pinned ? [findToolsTool(tools.length)] : []),
          ...(this.agent.codeMode ? [programTool(tools)] : []),
        ]
      : [];
    const planned = [...tools, ...builtIn].map(planTool);
    const pinned = this.pinned?.filter((name) => tools.some((tool) => tool.name === name));
    const plan = {
      ...this.agent.plan,
      instructions,
      ...(tools.some(({ sharing, waits }) => sharing || waits) && { needs: 2 }),
      ...(pinned && { pinned: [...pinned, ...builtIn.map(({ name }) => name)] }),
    };
    const digest = createHash('sha256')
      .update(JSON.stringify([plan, planned]))
      .digest('base64url')
      .slice(0, 22);
    return { plan: { ...plan, digest }, tools: planned };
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
  async route(catalog: Catalog, task: string): Promise<Awaited<ReturnType<Rank>> | undefined> {
    return this.k === undefined ? undefined : this.rankerFor(catalog)(task, this.k);
  }

  /** Ranks the tools that a run with this catalog can call. */
  rankerFor(catalog: Catalog): Rank {
    const rank = this.rankers.get(catalog) ?? this.makeRanker(catalog);
    this.rankers.set(catalog, rank);
    return rank;
  }

  /** A connection that can carry requests for the pinned model at `place` in the plan. */
  findModel(spec: ModelSpec, place: number): Model | undefined {
    const { models } = this.agent;
    // A fallback may be the same model through another client, so its place decides first.
    return findCarrier(spec, [models.at(place) ?? models[0], ...models]);
  }
}
