import { canonicalJson } from '../contracts/rules/json';
import type { Page } from '../contracts/rules/page';
import { PREVIEW_CHARS, previewOf } from '../contracts/rules/record';
import { clip } from '../contracts/rules/text';
import type { ModelOutput, PromptRef, ToolInput } from '../contracts/wire/activities';
import { type Call, callsIn, type Message, textOf } from '../contracts/wire/conversation';
import { readToolActivityType } from '../contracts/wire/names';
import { type Outcome, outcomeText } from '../contracts/wire/outcome';
import type { Plan } from '../contracts/wire/plan';
import type { RecordedEvent, RunRecord } from '../contracts/wire/run';
import type { Delivery, Entry, RunInput } from '../contracts/wire/state';
import type { ClosedExecution, HistoryEntry } from './closed-execution';

/**
 * Pieces together an execution that left no record, since it was terminated or is from the first release. Replies and
 * results are in its history, and each request to the model has the messages that were new, unless they were large.
 */
export function salvage(entries: HistoryEntry[]): ClosedExecution {
  const story = new Story();
  for (const {
    kind,
    at,
    values: [value],
    activity,
  } of entries) {
    story.at = at;
    if (kind === 'started') story.start(value as RunInput);
    else if (kind === 'signal') story.hear(value as Delivery | string);
    else if (kind === 'scheduled' && activity?.type === 'agent:model') story.ask(value as PromptRef);
    else if (kind === 'completed' && activity) story.take(activity.type, activity.input, value);
  }
  const { events, messages, seq: last, previous } = story;
  return { events, last, previous, end: { messages, sent: [] }, isWhole: false };
}

class Story {
  readonly events: RecordedEvent[] = [];
  messages: Message[] = [];
  seq = 0;
  previous: string | undefined;
  at = 0;
  private turn = 0;
  private model = '';
  private isGuarded = false;
  private unread: Message[] = [];
  private open: Call[] = [];

  start(input: RunInput): void {
    if ('task' in input) this.add({ role: 'user', text: String(input.task), files: input.files });
    else if ('carried' in input) this.load(input.carried);
    else if (input.delivery) this.hear(input.delivery);
  }

  hear(sent: Delivery | string): void {
    const { text, files, id } = typeof sent === 'string' ? ({ text: sent } as Delivery) : (sent ?? {});
    if (text) this.unread.push({ role: 'user', text, files, id });
  }

  /** `fresh` is all that came since the last reply, with the errors and notes that the workflow wrote. */
  ask({ fresh }: PromptRef): void {
    const since = this.messages.findLastIndex(({ role }) => role === 'assistant') + 1;
    const known = new Set(this.messages.slice(since).map(identity));
    const news = (fresh ?? this.unread).filter(
      (message) => message.role !== 'assistant' && !known.has(identity(message)),
    );
    // A follow-up's first request repeats what it has loaded.
    const loaded = fresh?.findLastIndex(({ role }) => role === 'assistant') ?? -1;
    for (const message of news) if ((fresh?.indexOf(message) ?? 0) > loaded) this.add(message);
    this.unread = [];
  }

  take(type: string, input: unknown, result: unknown): void {
    if (type === 'agent:copy' || type === 'agent:plan') this.load((result as Page<Entry>).items);
    if (type === 'agent:model') this.reply(result as ModelOutput);
    const tool = readToolActivityType(type)?.name;
    const { outcome } = Object(result) as { outcome?: Outcome };
    const given = canonicalJson((input as ToolInput | undefined)?.input);
    const calls = this.open.filter(({ name }) => name === tool);
    const call = calls.find((each) => canonicalJson(each.input) === given) ?? calls[0];
    if (call && outcome) this.add({ role: 'tool', call: call.id, ...outcome });
  }

  private load(entries: (Entry | { laterPlan: Plan })[]): void {
    for (const entry of entries) {
      if ('message' in entry) this.messages.push(entry.message);
      if ('state' in entry)
        [this.seq, this.previous, this.turn] = [
          entry.state.seq,
          entry.state.seq ? entry.state.execution : undefined,
          entry.state.turns,
        ];
      const plan = 'plan' in entry ? entry.plan : 'laterPlan' in entry && entry.laterPlan;
      if (plan) [this.model, this.isGuarded] = [plan.models[0].id, Boolean(plan.guardrails?.includes('answer'))];
    }
  }

  private reply({ content, stop }: ModelOutput): void {
    if (stop === 'full') return;
    const turn = ++this.turn;
    this.record({ type: 'reply', turn, model: this.model, text: this.isGuarded ? '' : textOf(content) });
    if (stop === 'refused' || stop === 'discarded') return;
    this.messages.push({ role: 'assistant', turn, content });
    this.open = callsIn(content);
    for (const call of this.open)
      this.record({ type: 'call', turn, call: call.id, tool: call.name, input: previewOf(call) });
  }

  private add(message: Message): void {
    this.messages.push(message);
    if (message.role === 'user' && !message.note)
      this.record({ type: 'message', text: clip(message.text, 2000), id: message.id });
    if (message.role !== 'tool') return;
    const { call, error } = message;
    const tool = this.open.find(({ id }) => id === call)?.name ?? '';
    this.open = this.open.filter(({ id }) => id !== call);
    const text = clip(outcomeText(message), PREVIEW_CHARS);
    this.record({
      type: 'outcome',
      turn: this.turn,
      call,
      tool,
      text,
      error: error?.error,
      attempts: error ? (error.attempts ?? 0) : 1,
      ms: 0,
    });
  }

  private record(event: RunRecord): void {
    this.events.push({ ...event, seq: ++this.seq, at: this.at });
  }
}

const identity = (message: Message): string =>
  message.role === 'tool' ? message.call : message.role === 'user' ? message.text : '';
