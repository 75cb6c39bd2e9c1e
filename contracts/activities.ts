import type { Message } from './conversation';
import type { Json, JsonObject } from './json';
import type { Reply, Tokens } from './model';
import type { CallError, FieldError, Outcome } from './outcome';
import type { Page } from './page';
import type { Approval, RunStatus, Usage } from './run';
import type { Entry, Source, Span } from './state';
import { fingerprint } from './text';

/** Whom an activity works for. */
export interface Scope {
  agent: string;
  /** Set for a sub-agent. */
  root?: string;
  context?: JsonObject;
  trace?: Span;
}

/** Points at a run's prompt, which workers cache and read from the workflow on a miss. */
export interface PromptRef {
  digest: string;
  /** The index of the model in the plan. */
  model: number;
  /** The number of messages before `fresh`. */
  position: number;
  /** Of the whole conversation, `fresh` included. */
  hash: string;
  fresh?: Message[];
}

/** The hash of a conversation, given the hash of all but its last message. An empty one has the hash ''. */
export function extendHash(hash: string, messageJson: string): string {
  return fingerprint(hash + messageJson);
}

export interface Spent {
  tokens: Tokens;
  dollars: number | null;
}

export interface CallToCheck {
  name: string;
  version: number;
  /** A fingerprint of the schema that the model was shown. */
  schema?: string;
  /** The plan runs this tool once, whatever is deployed now. */
  once?: true;
  input: JsonObject;
}

/** What the deployed tool says of a call. `input` is set where the workflow needs arguments that coercion changed. */
export type Verdict =
  | {
      kind: 'runnable';
      input?: JsonObject;
      /** Set when a person must approve: a fingerprint of the schema under which they are asked. */
      approval?: string;
      /** For a `once` tool: hashes of its arguments and of its key. */
      args?: string;
      key?: string;
      /** The tool has a rate or concurrency limit, and so a task queue of its own. */
      limited?: true;
    }
  | { kind: 'rejected'; error: CallError }
  /** This worker lacks the tool. */
  | { kind: 'missing' };

export interface ToolInput extends Scope {
  input: JsonObject;
  idempotencyKey: string;
  inlineBytes: number;
  /** What the outcome may add to history, images included. Set when a crowded turn leaves less than usual. */
  room?: number;
  jitter: number;
  /** Attempts that earlier activities made for this call. */
  earlier?: number;
  /** The schemas under which a person approved the call. */
  approved?: string[];
  /** The call's id, in a traced run. */
  call?: string;
}

/** `reapprove` means that the schema changed after the approval, so the tool did not run. */
export type ToolOutput =
  { outcome: Outcome; attempt?: number } | { reapprove: string; input: JsonObject; earlier?: number };

export interface HookInput extends ToolInput {
  name: string;
  version: number;
}

/** Every activity but the tools, by type. */
export interface Activities {
  'agent:plan'(input: Scope & { query: string; from: number }): Page<Entry> & { digest: string; loads?: string[] };
  'agent:copy'(input: Source & { from: number }): Page<Entry> & { execution: string };
  'agent:model'(input: Scope & PromptRef & { turn: number }): Reply & Spent;
  /** `note` stands for the conversation so far. `squeeze` counts the tries that left it too long. */
  'agent:compact'(input: Scope & PromptRef & { squeeze: number }): Spent & { note: string };
  /** With `insist`, a worker that lacks a tool fails the attempt so that another may get it. */
  'agent:check'(input: Scope & { calls: CallToCheck[]; insist?: true }): Verdict[];
  'agent:repair'(
    input: Scope & { digest: string; task: string; intent: string; written: string; error: CallError },
  ): Spent & { input?: JsonObject };
  'agent:check-answer'(input: Scope & { text: string }): { output: Json } | { errors: FieldError[] };
  'agent:reconcile'(input: HookInput): { outcome?: Outcome };
  'agent:fallback'(input: HookInput & { lastError: string }): Outcome;
  'agent:compensate'(input: HookInput & { outcome?: Outcome }): null;
  'agent:store'(input: Scope & { result: Json; inlineBytes: number }): Outcome;
  'agent:notify'(input: Approval): null;
  'agent:trace'(
    input: Scope & {
      trace: Span;
      parentSpanId?: string;
      startedAt: number;
      provider: string;
      status: RunStatus;
      usage: Usage;
    },
  ): null;
}

/** The `type` of an activity's failure. */
export type FailureType =
  /** Failed in a known way, with no effect. */
  | 'Declined'
  /** Threw something else. */
  | 'Threw'
  | 'TimedOut'
  | 'WorkerStopped'
  /** This worker lacks the tool or the agent. */
  | 'NotDeployed';

/** A failure's one detail. Its text travels here, where a payload codec covers it. */
export interface FailureDetail {
  message: string;
  attempt: number;
  retryable: boolean;
  retryAfterMs?: number;
  details?: Json;
  images?: Outcome['images'];
}

/** The heartbeat of `agent:model`: the end of the text so far, which starts at `offset`. */
export interface PartialReply {
  turn: number;
  /** Temporal keeps a failed attempt's last heartbeat, so the text must say whose it is. */
  attempt: number;
  offset: number;
  text: string;
}
