// What a run is made of, in the form in which it passes from one execution to the next.
import type { Message } from './conversation';
import type { JsonObject } from './json';
import type { Outcome } from './outcome';
import type { Limits, Plan, PlannedTool } from './plan';
import type { RunPhase, RunResult, Usage } from './run';

export const STATE_FORMAT = 1;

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
  trace?: Span;
}

export interface Span {
  traceId: string;
  spanId: string;
}

/** A message for the model, new limits, or both. */
export interface Delivery {
  text?: string;
  limits?: Partial<Limits>;
  /** The sender saw that this execution was being cancelled, and means the run to go on after it. */
  afterCancel?: string;
  /** Cancels the run. Temporal ignores a second request of its own, which a message since the first would outlive. */
  cancel?: true;
}

/** Another run's state, or an earlier execution's. Without `execution` it is the latest one that has any. */
export interface Source {
  id: string;
  execution?: string;
  /** For a fork: the last turn to keep. */
  turn?: number;
}

/** The argument of the run workflow. */
export type RunInput = { agent: string } & (
  | { task: string; context?: JsonObject; limits?: Partial<Limits>; parent?: Parent }
  | { carried: Entry[] }
  | { source: Source; delivery?: Delivery }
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
}

/** What keeps a run from going in circles. A person's message resets it. */
export interface Guards {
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
  format: typeof STATE_FORMAT;
  context?: JsonObject;
  parent?: Parent;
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
  guards: Guards;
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
  detail?: { input: JsonObject; outcome?: Outcome };
}

/** State travels as a list, so that it can be paged. */
export type Entry =
  | { plan: Plan }
  | { tool: PlannedTool }
  | { state: RunState }
  | { message: Message }
  | { effect: EffectRecord }
  | { unread: string };
