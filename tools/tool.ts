import type { Duration } from '../contracts/rules/duration';
import type { Json, JsonObject, JsonSchema } from '../contracts/rules/json';
import type { RetryOptions } from '../contracts/rules/retry';
import type { FieldError } from '../contracts/wire/outcome';
import type { Delegation, Effect, ToolPolicy, ToolSummary } from '../contracts/wire/plan';
import type { PendingResult } from './wait-for';

/** A value, or a promise of it. */
type Awaitable<T> = T | Promise<T>;

/** What the caller gave `client.start` as `context`, such as a tenant. The model never sees it. */
export type RunContext = JsonObject;

/** The second argument of a tool's `run`, and the last of its `reconcile` and `compensate`. */
export interface ToolContext {
  /** The same for every attempt of a call, and different between calls. */
  idempotencyKey: string;
  /** Counts from 1. */
  attempt: number;
  /** Aborts on a timeout, a cancelled run or a worker that is stopping. */
  signal: AbortSignal;
  runId: string;
  /** The run's context, as it was given at its start. */
  context: RunContext;
}

/** What `run` is given. */
export interface RunningContext extends ToolContext {
  /** Tells watchers how far the tool is. They see the latest text, of up to 1,000 characters. The model does not. */
  progress(text: string): void;
}

/** What `reconcile` found: nothing happened, or the call took effect and has this result. */
export type Reconciliation<Result> = { applied: false } | { applied: true; result: Result | PendingResult };

/** How a tool is run. Every field is optional. */
export interface PolicyOptions {
  /** Default `'idempotent'`. */
  effect?: Effect;
  /** For one attempt, up to 24 days. Storing a large result counts toward it. Default 60 s. */
  timeout?: Duration;
  /** Default: 3 attempts, 1 s apart and doubling up to 60 s, with 20% jitter. */
  retry?: RetryOptions;
  /** Silence after which the worker counts as dead. Default 6 s, or 10 s for `once`. Raise it for a tool that blocks. */
  heartbeatTimeout?: Duration;
  /** For `once`: how long an attempt that went silent gets to land before `reconcile` looks. Default 3 s. */
  settle?: Duration;
  /** A call that nobody approves in this time is denied. Default: no deadline. */
  approvalTimeout?: Duration;
  /**
   * Run as a local activity, which is faster and cheaper. `timeout` is then at most 5 s. It cannot go with `once`,
   * `taskQueue`, `concurrency` or `rateLimit`.
   */
  quick?: boolean;
  /** Run with no other call of the same turn in flight. */
  alone?: boolean;
  /** Exempt from loop detection, for a tool that is meant to be polled. */
  repeatable?: boolean;
  /** Top-level fields of the result that always differ, such as a duration. Loop detection ignores them. */
  volatile?: readonly string[];
  /**
   * Run on the workers that poll this task queue with the same config. With none there, a call gets `TOOL_UNAVAILABLE`
   * after the agent's `unavailableAfter`. Default: the run's task queue.
   */
  taskQueue?: string;
  /**
   * Attempts at a time on each worker. With this or `rateLimit`, the tool gets the task queue `QUEUE/AGENT/TOOL`, where
   * waiting counts against neither its timeout nor its attempts.
   */
  concurrency?: number;
  /** Attempts a second over all workers, with short bursts. */
  rateLimit?: number;
}

/** How the keys of a `once` tool reach past one run. */
export interface SharingOptions {
  /**
   * Runs for which this gives the same value share the tool's keys. If it gives anything but text or a number, as for a
   * run whose context lacks the field, the call fails and does not run.
   */
  keyScope?(run: { context: RunContext }): Awaitable<Json | undefined>;
  /**
   * How long a shared key stands after its outcome, an unknown one too. Then only the run that made the call remembers
   * it. Default 90 days.
   */
  keyLifetime?: Duration;
  /** Agents whose tools of one name have the same group share those keys. Default: the agent's name. */
  keyGroup?: string;
}

/** Which of a tool's functions threw. `input` is a refinement or a transform of its schema, and `agent` is `instructions` or `offer`. */
export type ErrorSource =
  | 'run'
  | 'input'
  | 'key'
  | 'keyScope'
  | 'needsApproval'
  | 'reconcile'
  | 'fallback'
  | 'compensate'
  | 'guardrail'
  | 'agent';

/** The functions of a tool. `Args` is what its input schema yields. */
export interface ToolBehaviour<Args, Result> {
  run(args: Args, context: RunningContext): Awaitable<Result | PendingResult>;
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
export interface Tool<Args = unknown, Result = unknown> extends ToolSummary, Omit<ToolBehaviour<Args, Result>, 'run'> {
  run(args: Args, context: ToolContext): Awaitable<Result>;
  readonly version: number;
  readonly outputSchema?: JsonSchema;
  /** Internal, and no promise. */
  readonly policy: ToolPolicy;
  /** Why this version should no longer be used. */
  readonly deprecated?: string;
  /** Internal, and no promise. */
  readonly delegate?: Delegation;
  /** Internal, and no promise. */
  readonly sharing?: { scope: NonNullable<SharingOptions['keyScope']>; lifetime: number; group?: string };
  /** Internal, and no promise: its calls always wait. */
  readonly waits?: true;
  /** Internal, and no promise: checking a call runs none of the user's code. */
  readonly hasPlainCheck?: true;
  /** Internal, and no promise. */
  readonly program?: true;
  /** Coerces and validates. Errors are capped in number and size. It rejects only when the schema's own code throws. */
  parseInput(raw: unknown): Promise<ParsedInput<Args>>;
  parseOutput?(result: unknown): Promise<Parsed<unknown>>;
  needsApproval?(args: Args, run: { context: RunContext }): Awaitable<boolean>;
  fallback?(args: Args): Awaitable<unknown>;
}

export interface OpenTools {
  tools: Tool[];
  /** Gives the tools as they are now, or `undefined` when nothing has changed. It is called when a run is planned. */
  refresh?(): Promise<Tool[] | undefined>;
  close?(): Promise<void>;
}

/** Tools that must connect to something before they can describe themselves. A worker opens each source once. */
export interface ToolSource {
  open(options: { warn(message: string): void }): Promise<OpenTools>;
}
