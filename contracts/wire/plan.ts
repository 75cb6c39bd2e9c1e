import type { JsonSchema } from '../rules/json';
import type { RetryPolicy } from '../rules/retry';
import type { GuardrailKind } from './guardrail';
import type { ModelSpec } from './model';

/** What the model is shown of a tool. */
export interface ToolSummary {
  name: string;
  description: string;
  inputSchema: JsonSchema;
}

/** `read` changes nothing, `idempotent` is safe to repeat, and `once` must not happen twice. */
export type Effect = 'read' | 'idempotent' | 'once';

/** Which optional functions a tool has. The workflow decides by these and never sees the functions. */
export type Hook = 'key' | 'reconcile' | 'compensate' | 'fallback' | 'needsApproval';

/** How Temporal runs a tool. Times are in milliseconds. */
export interface ToolPolicy {
  effect: Effect;
  timeout: number;
  heartbeatTimeout: number;
  retry: RetryPolicy;
  /** For a `once` tool: the wait between an attempt that went silent and `reconcile`. */
  settle?: number;
  approvalTimeout?: number;
  alone?: true;
  /** It runs as a local activity. */
  quick?: true;
  /** Exempt from loop detection. */
  repeatable?: true;
  /** Fields of the result that loop detection ignores. */
  volatile?: string[];
  taskQueue?: string;
  /** Attempts at a time on each worker. */
  concurrency?: number;
  /** Attempts a second over all workers. */
  rateLimit?: number;
}

/** Marks a tool whose calls start a run of another agent. */
export interface Delegation {
  agent: string;
  /** The fraction of the caller's remaining budget that each call may spend. */
  budgetShare: number;
}

export interface PlannedTool extends ToolSummary {
  version: number;
  policy: ToolPolicy;
  hooks?: Hook[];
  delegate?: Delegation;
  /** Marks `run_program`. */
  program?: true;
}

/** Each counts over the whole run, follow-ups included. `time` is in milliseconds. */
export interface Limits {
  turns: number;
  tokens?: number;
  dollars?: number;
  toolCalls?: number;
  time?: number;
}

/** An agent as pinned at a run's start, apart from its tools, which travel one by one. Times are in milliseconds. */
export interface Plan {
  agent: string;
  /** A hash of the instructions and the tools, by which workers cache them. */
  digest: string;
  instructions: string;
  /** The agent's model, then its fallbacks. */
  models: [ModelSpec, ...ModelSpec[]];
  /** Failed attempts after which the next model takes over. */
  failoverAttempts: number;
  limits: Limits;
  onInvalidCall: 'correct' | 'fail' | { repairWith: ModelSpec };
  corrections: number;
  parallelCalls: number;
  inlineBytes: number;
  unavailableAfter: number;
  breaker: { failures: number; cooldown: number; shared?: boolean };
  maxDepth: number;
  rollover: { events: number; bytes: number };
  compensate?: true;
  /** Every message to the run gives it a new plan. */
  followUps?: 'latest';
  /** The final answer is JSON that the agent's `output` must accept. */
  output?: true;
  guardrails?: GuardrailKind[];
  /** Set for a routed catalog: the tools that are always offered. */
  pinned?: string[];
  /** The earliest revision of the workflow that can carry this plan out. Default 1. */
  needs?: number;
  /** What the planning worker and its server offer. */
  features: {
    searchAttributes?: true;
    encrypted?: true;
    traced?: true;
    notifies?: true;
    announces?: true;
    labels?: true;
  };
}

export const READ_RESULT = 'read_result';
export const FIND_TOOLS = 'find_tools';
export const RUN_PROGRAM = 'run_program';
export const RESERVED_TOOL_NAMES: readonly string[] = [READ_RESULT, FIND_TOOLS];

export const DEFAULT_INLINE_BYTES = 100 * 1024;
