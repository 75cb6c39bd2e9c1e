import type { Duration } from '../contracts/duration';
import type { JsonObject, JsonSchema } from '../contracts/json';
import type { FieldError } from '../contracts/outcome';
import type { Delegation, Effect, ToolPolicy, ToolSummary } from '../contracts/plan';
import type { RetryOptions } from '../contracts/retry';

type Awaitable<T> = T | Promise<T>;

/** What the caller gave `client.start` as `context`, such as a tenant. The model never sees it. */
export type RunContext = JsonObject;

export interface ToolContext {
  /** The same for every attempt of a call, and different between calls. */
  idempotencyKey: string;
  /** Counts from 1. */
  attempt: number;
  /** Aborts on a timeout, a cancelled run or a worker that is stopping. */
  signal: AbortSignal;
  runId: string;
  context: RunContext;
}

export type Reconciliation<Result> = { applied: false } | { applied: true; result: Result };

/** How a tool is run. Every field is optional. */
export interface PolicyOptions {
  /** Default `'idempotent'`. */
  effect?: Effect;
  /** For one attempt. Default 60 s. */
  timeout?: Duration;
  /** Default: 3 attempts, 1 s apart and doubling up to 60 s, with 20% jitter. */
  retry?: RetryOptions;
  /** Silence after which the worker counts as dead. Default 5 s, or 10 s for `once`. Raise it for a tool that blocks. */
  heartbeatTimeout?: Duration;
  /** For `once`: how long an attempt that went silent gets to land before `reconcile` looks. Default 3 s. */
  settle?: Duration;
  /** A call that nobody approves in this time is denied. Default: no deadline. */
  approvalTimeout?: Duration;
  /** Run with no other call of the same turn in flight. */
  alone?: boolean;
  /** Exempt from loop detection, for a tool that is meant to be polled. */
  repeatable?: boolean;
  /** Top-level fields of the result that always differ, such as a duration. Loop detection ignores them. */
  volatile?: readonly string[];
  /** Run on the workers that poll this task queue. */
  taskQueue?: string;
  /** Attempts at a time on each worker. */
  concurrency?: number;
  /** Attempts a second over all workers. */
  rateLimit?: number;
}

/** The functions of a tool. `Args` is what its input schema yields. */
export interface ToolBehaviour<Args, Result> {
  run(args: Args, context: ToolContext): Awaitable<Result>;
  /** For `once`: names the action. The same key again returns the first result. */
  key?(args: Args, run: { context: RunContext }): Awaitable<string | number>;
  /** For `once`: finds out whether an attempt that ended without an answer took effect. */
  reconcile?(args: Args, context: ToolContext): Awaitable<Reconciliation<Result>>;
  /** Undoes an applied call. It is retried, so it must be safe to repeat. `result` is the JSON that `run` gave. */
  compensate?(args: Args, result: unknown, context: ToolContext): Awaitable<unknown>;
  /** Turns the arguments of an earlier version into this version's, so that open runs can go on calling it. */
  upgrade?(args: JsonObject, fromVersion: number): Awaitable<unknown>;
}

export type Parsed<Value> = { ok: true; value: Value } | { ok: false; errors: FieldError[] };

/** Arguments that passed: `value` for the tool, and `json` as the model wrote them, after coercion. */
export type ParsedInput<Args> = { ok: true; value: Args; json: JsonObject } | { ok: false; errors: FieldError[] };

/** A tool, however it was made. Make one with `defineTool`. */
export interface Tool<Args = unknown, Result = unknown> extends ToolSummary, ToolBehaviour<Args, Result> {
  readonly version: number;
  readonly outputSchema?: JsonSchema;
  /** Internal, and no promise. */
  readonly policy: ToolPolicy;
  /** Why this version should no longer be used. */
  readonly deprecated?: string;
  /** Internal, and no promise. */
  readonly delegate?: Delegation;
  /** Coerces and validates. Errors are capped in number and size. It rejects only when the schema's own code throws. */
  parseInput(raw: unknown): Promise<ParsedInput<Args>>;
  parseOutput?(result: unknown): Promise<Parsed<unknown>>;
  needsApproval?(args: Args, run: { context: RunContext }): Awaitable<boolean>;
  fallback?(args: Args): Awaitable<unknown>;
}

export interface OpenTools {
  tools: Tool[];
  close?(): Promise<void>;
}

/** Tools that must connect to something before they can describe themselves. A worker opens each source once. */
export interface ToolSource {
  open(options: { warn(message: string): void }): Promise<OpenTools>;
}
