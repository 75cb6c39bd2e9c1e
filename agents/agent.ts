import type { z } from 'zod';
import type { Duration } from '../contracts/duration';
import type { LimitOptions } from '../contracts/limits';
import type { Plan } from '../contracts/plan';
import type { Model } from '../models/model';
import type { Router } from '../tools/routing/router';
import type { Contract } from '../tools/schema/contract';
import type { Tool, ToolSource } from '../tools/tool';

export interface RoutingOptions {
  /** Default `lexicalRouter()`. */
  router?: Router;
  /** How many tools to offer for the task. Default 10. */
  k?: number;
  /** Names of tools that are always offered. */
  pinned?: string[];
}

export interface AgentDefinition<Name extends string = string, Output extends z.core.$ZodType = z.core.$ZodType> {
  /** Up to 64 letters, digits, `_`, `-` and `.`. */
  name: Name;
  /** What another agent reads when this one is its tool. */
  description?: string;
  model: Model;
  /** Take over, in order, in a long outage or after a refusal. */
  fallbackModels?: Model[];
  /** Failed attempts after which a fallback model takes over. Default 7, which is about a minute. */
  failoverAttempts?: number;
  instructions?: string;
  tools?: (Tool | ToolSource)[];
  /** Versions that new runs do not see, but that open runs may still call. */
  retired?: Tool[];
  /** The schema of the final answer. */
  output?: Output;
  limits?: LimitOptions;
  /** Let the model correct an invalid call (the default), fail the run, or have another model repair it. */
  onInvalidCall?: 'correct' | 'fail' | { repairWith: Model };
  /** Turns in a row in which the model may correct its calls to one tool, or its final answer. Default 3. */
  corrections?: number;
  /** Calls of one turn in flight at a time. Default 8. */
  parallelCalls?: number;
  /** Undo the applied calls of a run that fails or is cancelled. */
  compensate?: boolean;
  /** Offer only the tools that fit the task. On by default above 50 tools. */
  routing?: boolean | RoutingOptions;
  /** A tool is paused for `cooldown` (60 s) after `failures` (3) calls in a row have used up their retries. */
  breaker?: { failures?: number; cooldown?: Duration };
  /** Results over this size go to the blob store. Default 100 KiB. */
  inlineBytes?: number;
  /** How long a call waits for a worker that has its tool. Default 30 s. */
  unavailableAfter?: Duration;
  /** Levels of sub-agents allowed below a run of this agent. Default 3. */
  maxDepth?: number;
  /** What one Temporal execution adds to history before the next takes over. Default 2,000 events or 8 MiB. */
  rollover?: { events?: number; bytes?: number };
}

/** An agent. Make one with `defineAgent`. */
export interface Agent<Name extends string = string, Output = unknown> {
  readonly name: Name;
  readonly description?: string;
  readonly tools: readonly (Tool | ToolSource)[];
  readonly retired: readonly Tool[];
  /** The model, its fallbacks and the one that repairs. */
  readonly models: readonly [Model, ...Model[]];
  readonly output?: Contract<Output>;
  readonly routing?: boolean | RoutingOptions;
  /** Internal, and no promise: the part of the plan that the definition alone decides. */
  readonly plan: Omit<Plan, 'digest' | 'pinned' | 'features'>;
}
