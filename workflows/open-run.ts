import { type CancellationScope, uuid4, workflowInfo } from '@temporalio/workflow';
import { callsIn } from '../contracts/conversation';
import { cancelled } from '../contracts/errors';
import { assertContext, assertMessage, toLimits } from '../contracts/limits';
import { readPages } from '../contracts/page';
import type { Limits } from '../contracts/plan';
import { noUsage } from '../contracts/run';
import { type Entry, type RunInput, type Source, STATE_FORMAT } from '../contracts/state';
import { clip, messageOf } from '../contracts/text';
import { perform } from './activity';
import { Ending } from './ending';
import type { Inbox } from './inbox';
import { freshGuards, Run } from './run';

type NewRun = Extract<RunInput, { task: string }>;

/** Builds the run of this execution: from a new plan, or from the state of the execution before it. */
export async function openRun(input: RunInput, inbox: Inbox, life: CancellationScope): Promise<Run> {
  if ('source' in input && input.delivery) inbox.deliver(input.delivery);
  const entries =
    'carried' in input ? input.carried : 'source' in input ? await copy(input.source) : await begin(input);
  const [plan] = entries.flatMap((entry) => ('plan' in entry ? [entry.plan] : []));
  const [state] = entries.flatMap((entry) => ('state' in entry ? [entry.state] : []));
  // A plain error holds the run, unharmed, until a worker of a later release takes it.
  if (!plan || state?.format !== STATE_FORMAT) throw new Error('This run was stored by a later release of Perdure.');

  const run = new Run(plan, state, inbox, life);
  const unread: string[] = [];
  for (const entry of entries) {
    if ('tool' in entry) run.tools.set(entry.tool.name, entry.tool);
    else if ('message' in entry) run.conversation.append(entry.message);
    else if ('effect' in entry) run.ledger.put(entry.effect);
    else if ('unread' in entry) unread.push(entry.unread);
  }
  inbox.texts.unshift(...unread);
  if ('carried' in input) run.conversation.markKnown();
  if ('task' in input) run.record({ type: 'message', text: clip(input.task, 2000) });
  if (!workflowInfo().parent) state.parent = undefined;
  if (plan.features.traced && !state.trace?.startedAt) {
    const random = (): string => uuid4().replaceAll('-', '');
    // A sub-agent's span goes under its caller's, and a follow-up's under the run's first: a trace has one root.
    const above = state.trace ?? state.parent?.trace;
    state.trace = {
      traceId: above?.traceId ?? random(),
      spanId: random().slice(0, 16),
      parentSpanId: state.trace?.parentSpanId ?? above?.spanId,
      startedAt: workflowInfo().runStartTime.getTime(),
    };
  }
  answerOpenCalls(run);
  return run;
}

async function begin(input: NewRun): Promise<Entry[]> {
  const { agent, task, context, parent } = input;
  const asked = checkInput(input);
  const { entries, loads } = await readPlan(agent, task);
  const [first] = entries;
  const own = first && 'plan' in first ? first.plan.limits : { turns: 0 };
  const limits: Limits = { ...own, ...asked };
  // A caller's share can only tighten a sub-agent's own limits.
  if (parent)
    for (const name of Object.keys(own) as (keyof Limits)[]) limits[name] = Math.min(own[name] ?? 0, limits[name] ?? 0);
  const counters = { turns: 0, elapsed: 0, seq: 0, model: 0, tokens: 0, compactedThrough: 0, paused: false };
  return [
    ...entries,
    { state: { format: STATE_FORMAT, context, parent, limits, usage: noUsage(), guards: freshGuards(), ...counters } },
    { message: { role: 'user', text: task, loads } },
  ];
}

/** The client has checked all this, but a schedule, the UI or another workflow can start a run too. */
function checkInput({ agent, task, context, limits }: NewRun): Partial<Limits> {
  try {
    if (typeof agent !== 'string')
      throw new Error('The input must be an object such as { "agent": "name", "task": "text" }.');
    assertMessage('The task', task);
    assertContext(context);
    return toLimits(limits, 'The run');
  } catch (error) {
    throw new Ending('failed', messageOf(error));
  }
}

async function readPlan(agent: string, task: string): Promise<{ entries: Entry[]; loads?: string[] }> {
  for (;;) {
    const digests = new Set<string>();
    let loads: string[] | undefined;
    const entries = await readPages(async (from) => {
      const page = await perform('agent:plan', { agent, query: clip(task, 4000), from }, { summary: 'Plan the run' });
      digests.add(page.digest);
      loads ??= page.loads;
      return page;
    });
    // During a deploy, the pages of a large plan can come from two releases.
    if (digests.size === 1) return { entries, loads };
  }
}

function copy(source: Source): Promise<Entry[]> {
  let { execution } = source;
  return readPages(async (from) => {
    const page = await perform('agent:copy', { ...source, execution, from }, { summary: 'Load the run so far' });
    execution = page.execution;
    return page;
  });
}

/** An execution that was terminated in the middle of a turn left its calls without outcomes. */
function answerOpenCalls({ conversation, tools }: Run): void {
  const last = conversation.messages.at(-1);
  for (const call of last?.role === 'assistant' ? callsIn(last.content) : []) {
    const effect = (tools.get(call.name)?.policy.effect ?? 'read') === 'read' ? 'none' : 'unknown';
    conversation.append({ role: 'tool', call: call.id, error: cancelled(call.name, effect) });
  }
}
