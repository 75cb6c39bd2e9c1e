// What a run is made of, in the form in which it passes from one execution to the next.

import type { Json, JsonObject } from '../rules/json';
import type { Labels } from '../rules/labels';
import type { AttachedFile, EarlierMessage, Message } from './conversation';
import type { GuardingAgents } from './guardrail';
import type { Outcome } from './outcome';
import type { Pin } from './pin';
import type { Limits, Plan, PlannedTool } from './plan';
import type { RunPhase, RunResult, Usage } from './run';
import type { DeliveredEvent, SavedDelivery } from './wait';

/** What a sub-agent's run inherits from the run that called it. */
export interface Parent {
  /** The run that holds the keys and the approvals. */
  root: string;
  /** Levels of sub-agents still allowed below this one. */
  depthLeft: number;
  /** The most that the caller takes inline. */
  inlineBytes: number;
  /** Whether a run above this one may undo its calls. */
  compensates: boolean;
  /** Set where a run above this one has guardrails on calls or results. `tool` is the one that this run answers. */
  guarded?: GuardingAgents & { agent: string; tool: Pick<PlannedTool, 'name' | 'version'> };
  trace?: Span;
}

export interface Span {
  traceId: string;
  spanId: string;
}

export interface Settlement {
  /** The call's idempotency key. */
  id: string;
  applied: boolean;
  result?: Json;
  by?: string;
}

/** What a run has yet to do for a person. A `note` tells the model of a settlement. */
export type Order = { replan: true } | { settle: Settlement } | { note: string };

/** A message that the run has not read. With `screened`, it has passed the guardrail. */
export interface Unread {
  text: string;
  files?: AttachedFile[];
  id?: string;
  screened?: true;
}

/** What is sent to a run. */
export interface Delivery {
  text?: string;
  files?: AttachedFile[];
  /** A second message with this id is ignored. */
  id?: string;
  /** A delivery for which no worker was there. It is checked when it is taken. */
  event?: DeliveredEvent;
  limits?: Partial<Limits>;
  /** The sender saw that this execution was being cancelled, and means the run to go on after it. */
  afterCancel?: string;
  /** From its next turn, the run uses the agent as it is deployed then. */
  replan?: true;
  /** A person's word on a call whose outcome was unknown. */
  settle?: Settlement;
  /** Cancels the run. Temporal ignores a second request of its own, which a message since the first would outlive. */
  cancel?: true;
}

/** A fork that stands in for the later turns. One that regenerates keeps the messages that follow its turn. */
export type ForkMode = 'regenerate' | 'edit';

/** Another run's state, or an earlier execution's. Without `execution` it is the latest one that has any. */
export interface Source {
  id: string;
  execution?: string;
  /** For a fork: the last turn to keep. */
  turn?: number;
  mode?: ForkMode;
  /** For a follow-up: the latest execution that its sender saw. */
  seen?: string;
}

export interface NewRun {
  agent: string;
  task: string;
  /** The task's id as a message. */
  id?: string;
  files?: AttachedFile[];
  history?: EarlierMessage[];
  context?: JsonObject;
  limits?: Partial<Limits>;
  parent?: Parent;
}

/** A worker of the first release would ignore some of these fields, so they go in a form that it leaves to a later one. */
export function toRunInput(run: NewRun): RunInput {
  return run.files || run.id || run.history || run.parent?.guarded ? { ...run, carried: [] } : run;
}

/** The argument of the run workflow. */
export type RunInput = { agent: string } & (
  | NewRun
  | { carried: Entry[] }
  /** With `ended`, the run ends again with that result, unless something else revives it. */
  | { source: Source; delivery?: Delivery; ended?: RunResult }
);

/** A sub-agent also gives its answer as its caller's model will read it. */
export type RunOutput = RunResult & { outcome?: Outcome };

export interface RunMemo {
  agent: string;
  status: RunPhase;
  /** The start of the task. */
  task?: string;
  root?: string;
  /** The runs that this one was forked from, whose blobs it may still read. */
  forkOf?: string[];
  /** Set while the run holds as many unanswered messages as it may. */
  inboxFull?: boolean;
  labels?: Labels;
  /** As of `at`, in epoch milliseconds. */
  spent?: { turns: number; usage: Usage; at: number };
  /** Fingerprints of the latest ids that were given to `send`. */
  sent?: string[];
  /** The number of calls whose outcomes are unknown, as of the latest change of status. */
  unknown?: number;
  /** Set when the model's words may be shown only once a guardrail has passed them. */
  guardsAnswers?: true;
  /** Set when the execution has ended with a record. */
  recorded?: boolean;
  /** Whether the keys that start with `wait:` list every open wait. */
  listsWaits?: boolean;
  /** An `OpenWait`. */
  [wait: `wait:${string}`]: unknown;
}

/** What keeps a run from going in circles. A person's message resets it. */
export interface SavedGuards {
  /** Replies in a row that could not be used. */
  stumbles: number;
  /** Compactions since the last reply. */
  compactions: number;
  /** Final answers in a row that `output` rejected. */
  rejectedAnswers: number;
  /** Turns in a row in which a tool got an invalid call. */
  invalid: { tool: string; turns: number }[];
  /** Fingerprints of the latest calls and their outcomes. */
  recent: { call: string; outcome: string }[];
  /** Turns in a row with a call that was refused as a loop. */
  loops: number;
  breakers: { tool: string; failures: number; openUntil?: number }[];
}

export interface RunState {
  /** The revision of the execution that saved it. A worker holds the run when that is later than its own. */
  format: number;
  context?: JsonObject;
  parent?: Parent;
  labels?: Labels;
  limits: Limits;
  turns: number;
  usage: Usage;
  /** Milliseconds for which earlier executions were open. */
  elapsed: number;
  /** The number of the last recorded event, and the execution that recorded it. */
  seq: number;
  execution?: string;
  /** Which of the plan's models is answering. */
  model: number;
  /** The size of the conversation in tokens, as the model last reported it. */
  tokens: number;
  /** Turns up to this one survive only as a summary. */
  compactedThrough: number;
  /** The last reply stopped in the middle of a server tool. */
  paused: boolean;
  /** How often the room for a reply was doubled. */
  doublings?: number;
  guards: SavedGuards;
  trace?: Span & { startedAt: number; parentSpanId?: string };
}

/** A side effect that the run must not repeat, or may have to undo. */
export interface EffectRecord {
  idempotencyKey: string;
  /** The run that made the call. */
  run: string;
  agent: string;
  tool: Pick<PlannedTool, 'name' | 'version' | 'policy' | 'hooks'>;
  /** A hash of the key, or of the arguments. Absent once the record blocks nothing. */
  key?: string;
  /** A hash of the parsed arguments. */
  args?: string;
  /** A hash of the arguments as they were written, which no deploy and no generated default can change. */
  written?: string;
  state: 'unknown' | 'applied' | 'freed';
  /** For an unknown outcome: the attempt that went silent. A terminated run leaves none. */
  attempt?: number;
  /** Whether compensation covers it. */
  open: boolean;
  /** Dropped from the oldest records when they grow large. */
  detail?: { input: JsonObject; pin?: Pin; outcome?: Outcome };
  /** For a key that runs share: the id of its workflow, which knows better than this record until `until`. */
  shared?: { id: string; until: number };
}

/** The names under which the parts of a run are saved. */
export interface EntryValues {
  plan: Plan;
  tool: PlannedTool;
  state: RunState;
  message: Message;
  effect: EffectRecord;
  unread: string | Unread;
  order: Order;
  /** The fingerprint of each message's id, with the number of the event that took it in. */
  sent: [id: string, seq: number][];
  delivery: SavedDelivery;
  /** A `once` call with no key that took effect, and the root's turn in which it did. */
  keyless: { turn: number; record: EffectRecord };
}

/** State travels as a list, so that it can be paged. */
export type Entry = { [Key in keyof EntryValues]: Pick<EntryValues, Key> }[keyof EntryValues];
