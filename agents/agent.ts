import type { z } from 'zod';
import type { Duration } from '../contracts/rules/duration';
import type { LimitOptions } from '../contracts/rules/limits';
import type { Plan, ToolSummary } from '../contracts/wire/plan';
import type { Model } from '../models/model';
import type { Router } from '../tools/routing/router';
import type { Contract } from '../tools/schema/contract';
import type { RunContext, Tool, ToolSource } from '../tools/tool';
import type { Guardrails } from './guardrails';

/** How an agent with many tools picks those that it offers to the model. */
export interface RoutingOptions {
  /** Default `lexicalRouter()`, which also answers when this one fails or takes over 30 s. */
  router?: Router;
  /** How many tools to offer for the first 4,000 characters of the task. Default 10. */
  k?: number;
  /** Names of tools that are always offered. */
  pinned?: string[];
}

/** What `defineAgent` takes. */
export interface AgentDefinition<
  Name extends string = string,
  Output extends z.core.$ZodType = z.core.$ZodType,
  Context extends z.core.$ZodType = z.core.$ZodType<RunContext, RunContext>,
> {
  /** Up to 64 letters, digits, `_`, `-` and `.`. */
  name: Name;
  /** What another agent reads when this one is its tool. */
  description?: string;
  /** From `anthropic()`, `openai()` or `aiSdk()`. */
  model: Model;
  /**
   * The next of these takes the run over after `failoverAttempts`, a refusal or a Retry-After of over a minute. They
   * may be another provider's. The last one gets all of its own attempts. A bad API key or an invalid request ends the
   * run instead.
   */
  fallbackModels?: Model[];
  /** Failed attempts after which a fallback model takes over. Default 7, which is about a minute. */
  failoverAttempts?: number;
  /** Checks each run's context before the model is asked, and fills in its defaults. Other fields stay. */
  context?: Context;
  /**
   * The system prompt. A function is called once for each plan, on a worker. Like `offer`, it gets 30 s and six tries,
   * and a `ToolError` fails the run at once.
   */
  instructions?: string | ((run: { context: z.output<Context> }) => string | Promise<string>);
  /** Whether a run gets a tool. One that it does not get cannot be called, found or named. */
  offer?(tool: ToolSummary, run: { context: z.output<Context> }): boolean | Promise<boolean>;
  /** Checks of messages, calls, results and answers. */
  guardrails?: Guardrails<z.output<Context>>;
  /** The names `read_result` and `find_tools` are reserved, and in code mode `run_program`. */
  tools?: (Tool | ToolSource)[];
  /** Versions that new runs do not see, but that open runs may still call. */
  retired?: Tool[];
  /** The schema of the final answer. It is added to the instructions, as JSON Schema. */
  output?: Output;
  /** Each run's budget. Default: 100 turns, and no other limit. */
  limits?: LimitOptions;
  /**
   * With `'correct'`, the default, the model reads the error. With `'fail'`, the run fails and no call of that turn
   * runs. `repairWith` rewrites up to 10 calls a turn, before approval. A repair is validated and counts toward usage.
   * If it fails, the first model reads the original error.
   */
  onInvalidCall?: 'correct' | 'fail' | { repairWith: Model };
  /** Turns in a row in which the model may correct its calls to one tool, or its final answer. Default 3. */
  corrections?: number;
  /**
   * Calls of one turn in flight at a time, up to 100. Calls to sub-agents are counted apart, up to as many. Default 8.
   */
  parallelCalls?: number;
  /** Adds `run_program`, by which the model calls its tools from code. It needs the package `quickjs-emscripten`. */
  codeMode?: boolean;
  /** Undo the applied calls of a run that fails or is cancelled. */
  compensate?: boolean;
  /** Offer only the tools that fit the task. On by default above 50 tools. */
  routing?: boolean | RoutingOptions;
  /**
   * A tool answers `TOOL_UNAVAILABLE` for `cooldown` (60 s) after `failures` (3) calls in a row have used up their
   * retries. Then one call goes through as a probe. Each run counts for itself. With `shared`, each worker also counts
   * over all its runs.
   */
  breaker?: { failures?: number; cooldown?: Duration; shared?: boolean };
  /** With `'latest'`, each message moves a run to the agent as it is deployed then. Default `'pinned'`. */
  followUps?: 'pinned' | 'latest';
  /** Results over this size go to the blob store. From 1,000 bytes to 512 KiB. Default 100 KiB. */
  inlineBytes?: number;
  /** How long a call waits for a worker that has its tool. Default 30 s. */
  unavailableAfter?: Duration;
  /** Levels of sub-agents allowed below a run of this agent. Default 3. */
  maxDepth?: number;
  /** What one Temporal execution adds to history before the next takes over. Default 2,000 events or 8 MiB. */
  rollover?: { events?: number; bytes?: number };
}

/** An agent. Make one with `defineAgent`. */
export interface Agent<Name extends string = string, Output = unknown, Context = unknown> {
  readonly name: Name;
  readonly description?: string;
  readonly tools: readonly (Tool | ToolSource)[];
  readonly retired: readonly Tool[];
  /** The model, its fallbacks and the one that repairs. */
  readonly models: readonly [Model, ...Model[]];
  readonly output?: Contract<Output>;
  readonly routing?: boolean | RoutingOptions;
  readonly context?: z.core.$ZodType<unknown, Context>;
  readonly guardrails?: Guardrails;
  readonly codeMode?: boolean;
  /** Internal, and no promise: what is computed for each run. The plan has the text that follows `instructions`. */
  readonly computed?: Pick<AgentDefinition, 'offer'> & {
    instructions?: Exclude<AgentDefinition['instructions'], string>;
  };
  /** Internal, and no promise: the part of the plan that the definition alone decides. */
  readonly plan: Omit<Plan, 'digest' | 'pinned' | 'features'>;
}
