// Folds a run's events into what the page shows. It changes in place, so that an event costs the same in a long run.
import { MAX } from '../../contracts/rules/sizes';
import type { Tokens } from '../../contracts/wire/model';
import type { ErrorCode } from '../../contracts/wire/outcome';
import type { RunEvent, RunStatus } from '../../contracts/wire/run';
import type { WaitKind } from '../../contracts/wire/wait';
import { type Note, toNote } from './notes';

export interface Call {
  id: string;
  tool: string;
  /** JSON, which may be clipped. */
  input: string;
  at: number;
  /** The id of the run that it starts, if its tool is an agent. */
  subRun: string;
  /** The calls that a program made. */
  inner: Call[];
  wait?: { kind: WaitKind; from: number; to?: number };
  notes: Note[];
  progress?: string;
  /** The attempts that failed while this page watched. */
  retries: { attempt: number; error: string }[];
  /** For a call that a fork inherited, `attempts` and `ms` are `NaN`. */
  end?: { at: number; text: string; error?: ErrorCode; attempts: number; ms: number };
  invalidFields?: string[];
  fallback?: true;
}

export interface Turn {
  kind: 'turn';
  turn: number;
  model: string;
  text: string;
  thinking: string;
  /** When the model was asked, as far as events tell, and when it had answered. */
  from: number;
  at: number;
  tokens?: Tokens;
  dollars?: number | null;
  calls: Call[];
}

export type Entry =
  | Turn
  | { kind: 'message'; text: string; files?: string[] }
  | { kind: 'note'; note: Note }
  | { kind: 'end'; status: RunStatus; reason?: string };

/** The reply that the model is writing. */
export interface Draft {
  text: string;
  thinking: string;
  calls: Map<string, { tool: string; text: string }>;
  retry?: { attempt: number; error: string };
}

const newDraft = (): Draft => ({ text: '', thinking: '', calls: new Map() });

export class Story {
  readonly entries: Entry[] = [];
  readonly turns: Turn[] = [];
  readonly messageIds = new Set<string>();
  draft = newDraft();
  cursor?: string;
  hasEnded = false;
  /** The number of the latest recorded event. */
  seq = 0;
  #at = 0;
  readonly #calls = new Map<string, Call>();
  readonly #open = new Set<Call>();
  readonly #waits = new Map<string, Call>();

  constructor(readonly id: string) {}

  get hasOpenCalls(): boolean {
    return this.#open.size > 0;
  }

  /** A new connection is sent the reply so far again. */
  dropDraft(): void {
    this.draft = { ...newDraft(), retry: this.draft.retry };
  }

  add(event: RunEvent): void {
    this.cursor = event.cursor;
    if (!('seq' in event)) return void this.#addLive(event);
    // The end of a terminated run has no number of its own, and is sent on every connection.
    if (event.type === 'end' ? this.hasEnded && event.seq <= this.seq : event.seq <= this.seq) return;
    this.#addRecorded(event);
    this.hasEnded = event.type === 'end' || (this.hasEnded && event.type === 'reconciliation');
    this.seq = event.seq;
    this.#at = event.at;
  }

  #addLive(event: Exclude<RunEvent, { seq: number }>): void {
    const { draft } = this;
    const callOf = (tool: string) => [...this.#open].find((call) => call.tool === tool);
    switch (event.type) {
      case 'text':
      case 'thinking':
        draft[event.type] += event.text;
        break;
      case 'arguments':
        draft.calls.set(event.call, { tool: event.tool, text: (draft.calls.get(event.call)?.text ?? '') + event.text });
        break;
      case 'withdraw':
        this.dropDraft();
        break;
      case 'retry': {
        const retries = event.tool ? callOf(event.tool)?.retries : undefined;
        if (!event.tool) draft.retry = event;
        if (retries && retries.at(-1)?.attempt !== event.attempt && retries.push(event) > 5) retries.shift();
        break;
      }
      case 'progress': {
        const call = callOf(event.tool);
        if (call) call.progress = event.text;
        break;
      }
      case 'gap':
        this.#note(event);
    }
  }

  #addRecorded(event: Extract<RunEvent, { seq: number }>): void {
    const { at } = event;
    const call = 'call' in event && event.call ? this.#calls.get(event.call) : undefined;
    switch (event.type) {
      case 'message':
        this.entries.push({ kind: 'message', text: event.text, files: event.files });
        if (event.id) this.messageIds.add(event.id);
        break;
      case 'reply': {
        const { turn, model, text, tokens, dollars } = event;
        const { thinking } = this.draft;
        const from = this.#at || at;
        const entry: Turn = { kind: 'turn', turn, model, text, thinking, from, at, tokens, dollars, calls: [] };
        this.entries.push(entry);
        this.turns.push(entry);
        this.draft = newDraft();
        break;
      }
      case 'answer':
        this.#turn(event).text = event.text;
        break;
      case 'call':
        this.#addCall(event);
        break;
      case 'finished':
      case 'outcome':
        if (!call) break;
        call.end = { ...event, at: call.end?.at ?? at };
        if (call.wait) call.wait.to ??= at;
        if (event.type === 'outcome')
          Object.assign(call, { invalidFields: event.invalidFields, fallback: event.fallback });
        this.#open.delete(call);
        break;
      case 'approval':
      case 'wait':
        if (!call) break;
        call.wait = { kind: event.type === 'wait' ? event.kind : 'approval', from: call.wait?.from ?? at };
        this.#waits.set(event.id, call);
        break;
      case 'decision':
      case 'resume':
      case 'misfit': {
        const waiting = this.#waits.get(event.id);
        if (waiting?.wait && event.type !== 'misfit') waiting.wait.to = at;
        this.#note(event, waiting);
        break;
      }
      case 'end':
        this.entries.push({ kind: 'end', status: event.status, reason: event.reason });
        this.draft = newDraft();
        for (const open of this.#open)
          open.end = { at, text: 'The run ended first.', error: 'CANCELLED', attempts: 0, ms: 0 };
        this.#open.clear();
        break;
      default:
        this.#note(event, call);
    }
  }

  #addCall(event: Extract<RunEvent, { type: 'call' }>): void {
    const { call: id, tool, input, at, parent } = event;
    const program = parent ? this.#calls.get(parent) : undefined;
    const siblings = program?.inner ?? this.#turn(event).calls;
    const offset = program ? MAX.callsInTurn * (this.#turn(event).calls.indexOf(program) + 1) : 0;
    const subRun = `${this.id}/${event.turn}.${offset + siblings.length + 1}`;
    const call: Call = { id, tool, input, at, subRun, inner: [], notes: [], retries: [] };
    siblings.push(call);
    this.#calls.set(id, call);
    this.#open.add(call);
  }

  /** The turn that an event belongs to. Its reply can have been lost to retention. */
  #turn({ turn, at }: { turn: number; at: number }): Turn {
    const last = this.turns.at(-1);
    if (last?.turn === turn) return last;
    const entry: Turn = { kind: 'turn', turn, model: '', text: '', thinking: '', from: at, at, calls: [] };
    this.entries.push(entry);
    this.turns.push(entry);
    return entry;
  }

  #note(event: RunEvent, call?: Call): void {
    const note = toNote(event);
    if (note && call) call.notes.push(note);
    else if (note) this.entries.push({ kind: 'note', note });
  }
}
