import type { Json, JsonObject } from '../rules/json';
import type { Page } from '../rules/page';
import { fingerprint } from '../rules/text';
import type { Message } from './conversation';
import type { GuardItem, GuardNote, GuardVerdict } from './guardrail';
import type { Reply, Tokens } from './model';
import type { CallError, FieldError, Outcome } from './outcome';
import type { Pin } from './pin';
import type { Effect, Plan, PlannedTool } from './plan';
import type { ProgramInput, ProgramStep } from './program';
import type { ExecutionRecord } from './record';
import type { Approval, RunStatus, Usage } from './run';
import type { SharedKey } from './shared-key';
import type { EffectRecord, Entry, Source, Span } from './state';
import type { OpenWait, WaitRequest } from './wait';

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

/** `at` is when the reply was complete, in epoch milliseconds by the server's clock. */
export type ModelOutput = Reply &
  Spent & {
    at?: number;
    /** From revision 2, by call: the verdicts that took none of the user's code, and so need no step of their own. */
    verdicts?: (Verdict | null)[];
  };

/** When an activity must stop retrying and leave the rest to the workflow. */
export interface Patience {
  /** The run's time limit, in epoch milliseconds. */
  retryUntil?: number;
  /** The longest Retry-After that is worth waiting for, in milliseconds. */
  longestWait?: number;
}

export interface CallToCheck {
  name: string;
  version: number;
  /** A fingerprint of the schema that the model was shown. */
  schema?: string;
  /** The plan runs this tool once, whatever is deployed now. */
  once?: true;
  /** From revision 2, whose verdicts have `pin`, `stricter` and `shared`: the effect in the plan. */
  effect?: Effect;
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
      pin?: Pin;
      /** Set when the deployed tool promises less than the plan's. The call then follows the deployed policy. */
      stricter?: Pick<PlannedTool, 'policy' | 'hooks'>;
      shared?: SharedKey;
    }
  | { kind: 'rejected'; error: CallError }
  /** This worker lacks the tool, or had no time to finish. */
  | { kind: 'missing' };

export interface ToolInput extends Scope, Patience {
  input: JsonObject;
  pin?: Pin;
  /** The id of the shared key that the call has claimed. */
  shared?: string;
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
  /** For `find_tools`: the digest of the run's plan. */
  digest?: string;
  /** The agents whose result guardrails apply. The activity then has `GUARDRAIL_MS` more than the tool. */
  guards?: string[];
}

/** How long a guardrail may take. */
export const GUARDRAIL_MS = 30_000;

/** What a client has a worker do with one run's blobs. `put` is base64, and `eraseUntil` epoch milliseconds. */
export type BlobWork = { run: string } & ({ put: string } | { eraseUntil: number });

export interface PlanRequest extends Scope {
  query: string;
  from: number;
  /** The task has passed the message guardrail, so a router may see it. */
  screened?: true;
  /** On later pages: `hidden` as the first page gave it. */
  hidden?: string;
}

export interface PlanPage extends Page<Entry | { laterPlan: Plan }> {
  /** Of the agent as it is deployed, before anything is computed for the run. */
  digest: string;
  loads?: string[];
  spent?: Spent[];
  /** The agent is made anew for each run: ask again with the context, and screened if it has a message guardrail. */
  perRun?: true;
  /** The run's context, with its defaults. */
  context?: JsonObject;
  /** One character for each tool: `1` if the run is not offered it. */
  hidden?: string;
}

/** `reapprove` means that the schema changed after the approval, so the tool did not run. */
export type ToolOutput =
  | { outcome: Outcome; attempt?: number; spent?: Spent[] }
  | { wait: WaitRequest; attempt?: number }
  | { reapprove: string; input: JsonObject; earlier?: number };

export interface HookInput extends ToolInput {
  name: string;
  version: number;
}

export type AcceptInput = Scope & Pick<HookInput, 'name' | 'version' | 'input' | 'inlineBytes' | 'shared' | 'guards'>;

/** Every activity but the tools, by type. */
export interface Activities {
  /** A plan that `needs` a later revision comes as `laterPlan`, which holds the run on a worker of revision 1. */
  'agent:plan'(input: PlanRequest): PlanPage;
  /** With `changed`, the state is no longer the one that had this `stamp`, and must be read again from its start. */
  'agent:copy'(
    input: Source & { from: number; stamp?: string },
  ): Page<Entry> & { execution: string; stamp?: string; changed?: true };
  /** `maxTokens` replaces the model's own, after thinking that was cut off. From revision 2, `seq` is the latest event. */
  'agent:model'(input: Scope & PromptRef & Patience & { turn: number; maxTokens?: number; seq?: number }): ModelOutput;
  /** `note` stands for the conversation so far. `squeeze` counts the tries that left it too long. */
  'agent:compact'(input: Scope & PromptRef & Patience & { squeeze: number }): Spent & { note: string };
  /** With `insist`, a worker that lacks a tool fails the attempt so that another may get it. */
  'agent:check'(input: Scope & { calls: CallToCheck[]; insist?: true }): Verdict[];
  'agent:repair'(
    input: Scope & { digest: string; task: string; said?: string[]; intent: string; written: string; error: CallError },
  ): Spent & { input?: JsonObject };
  'agent:check-answer'(input: Scope & { text: string }): { output: Json } | { errors: FieldError[] };
  /**
   * Waits while another call holds a shared key. Then it gives the call that acted, if one did, with its run's context.
   * If none did, it takes the key for `record`. Without a `record` it only looks, and does not wait.
   */
  'agent:claim'(input: Scope & { key: SharedKey; record?: EffectRecord; inlineBytes: number; guards?: string[] }): {
    earlier?: EffectRecord;
    context?: JsonObject;
  };
  'agent:reconcile'(input: HookInput): { outcome?: Outcome; wait?: WaitRequest };
  /** Treats `value` as the tool's result: its output schema, its guardrails and its bounds apply. */
  'agent:accept'(input: AcceptInput & { value: Json }): Outcome;
  /** With `ifDeployed`, an agent may lack the guardrail. With `isNew`, the context has yet to be checked. */
  'agent:guard'(
    input: Scope & { agents: string[]; items: GuardItem[]; ifDeployed?: true; isNew?: true },
  ): (GuardVerdict | null)[];
  /** Gives the id of a blob that it put. */
  'agent:blobs'(input: BlobWork): string | null;
  'agent:fallback'(input: HookInput & { lastError: string }): Outcome;
  'agent:compensate'(input: HookInput & { outcome?: Outcome }): null;
  'agent:store'(input: Scope & { result: Json; inlineBytes: number }): Outcome;
  /** A local activity, whose result is the one place where a workflow can write a large value. `null` if too large. */
  'agent:record'(input: ExecutionRecord): string | null;
  /** Runs a program as far as its results allow. `fresh` are the latest of its log's `length` entries. */
  'agent:program'(input: ProgramInput): ProgramStep;
  'agent:notify'(input: Approval): null;
  'agent:announce'(input: Scope & { wait: OpenWait }): null;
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
  /** Another attempt could help, but would come after the workflow's `Patience` has run out. */
  tooLate?: true;
  /** When the activity was first scheduled, in epoch milliseconds. */
  since?: number;
  details?: Json;
  images?: Outcome['images'];
  guardrail?: GuardNote;
}
