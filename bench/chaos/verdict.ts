import type { RunHandle, RunResult } from 'perdure/client';
import { isHeld } from '../../contracts/rules/shared-key';
import type { Message } from '../../contracts/wire/conversation';
import { KEY } from '../../contracts/wire/names';
import type { KeyState } from '../../contracts/wire/shared-key';
import type { Fleet } from '../../test/support/fleet';
import { type Ledger, receiptFor } from './ledger';
import type { Meddler } from './meddler';
import { answerTo } from './model';
import { innerCalls, type Told } from './program';

/** The runs whose calls still hold a shared key. */
export async function heldKeys({ client: { temporal } }: Fleet): Promise<string[]> {
  const holders: string[] = [];
  const query = `WorkflowType = '${KEY.workflow}' AND ExecutionStatus = 'Running'`;
  for await (const { workflowId } of temporal.workflow.list({ query })) {
    const key = await temporal.workflow.getHandle(workflowId).query<KeyState>(KEY.query);
    if (isHeld(key)) holders.push(key.holder.run);
  }
  return holders;
}

/** Reads every run back, sub-agents included, and lists what breaks each property. */
export async function judge(
  fleet: Fleet,
  ledger: Ledger,
  results: Map<string, RunResult | undefined>,
  meddler: Meddler,
) {
  const lost: string[] = [];
  const unanswered: string[] = [];
  const counts = {
    calls: 0,
    unknownOutcomes: 0,
    subAgents: 0,
    sharedCalls: 0,
    hung: 0,
    newPlans: 0,
    programs: 0,
    innerCalls: 0,
  };
  /** For each action, the outcomes that a model read. */
  const told = new Map<string, Told[]>();

  function note(name: string, action: unknown, outcomes: Told[]): void {
    if (outcomes[0]?.error?.error === 'OUTCOME_UNKNOWN') counts.unknownOutcomes++;
    counts.sharedCalls += Number(name.startsWith('shared'));
    counts.hung += Number(name === 'hanging');
    if (name !== 'look') told.set(String(action), [...(told.get(String(action)) ?? []), ...outcomes]);
  }

  async function inspect(run: RunHandle, task: string, result: RunResult | undefined): Promise<void> {
    if (result?.status !== 'completed' || result.text !== answerTo(task))
      return void lost.push(
        `${run.id}: ${result ? `${result.status}, ${result.reason ?? result.text}` : 'never ended'}`,
      );
    if (meddler.changing.has(run.id))
      for await (const { type } of run.events()) counts.newPlans += Number(type === 'replan');
    const messages: Message[] = await run.transcript();
    const outcomes = messages.filter((message) => message.role === 'tool');
    const calls = messages.flatMap((message) =>
      message.role === 'assistant'
        ? message.content
            .filter((block) => block.type === 'call')
            .map((call, index) => ({ ...call, childId: `${run.id}/${message.turn}.${index + 1}` }))
        : [],
    );
    if (outcomes.length !== calls.length)
      unanswered.push(`${run.id}: ${calls.length} calls, ${outcomes.length} outcomes`);
    for (const { id, name, input, childId } of calls) {
      counts.calls++;
      const own = outcomes.filter(({ call }) => call === id);
      if (own.length !== 1) unanswered.push(`${run.id}: ${id} has ${own.length} outcomes`);
      if (name === 'helper' && own[0]?.error?.error === 'CANCELLED' && meddler.terminated.has(run.id)) continue;
      if (name === 'helper') {
        counts.subAgents++;
        const child = fleet.client.get(childId);
        await inspect(child, String(input.task), await child.result());
      } else if (name === 'run_program') {
        counts.programs++;
        for (const inner of innerCalls(String(input.code), own[0] ?? { error: {} })) {
          counts.innerCalls++;
          note(inner.name, inner.input.id, [inner.told]);
        }
      } else note(name, input.id, own);
    }
  }

  const queue = results.entries();
  const read = async (): Promise<void> => {
    for (const [id, result] of queue) await inspect(fleet.client.get(id), id, result);
  };
  await Promise.all([read(), read(), read(), read()]);

  const twice = [...ledger.effects].filter(([, keys]) => keys.length > 1);
  const untrue = [...told].flatMap(([action, outcomes]) => {
    const happened = ledger.effects.has(action);
    const said = outcomes.map(({ error }) => (!error || error.first_call ? 'applied' : error.effect));
    if (outcomes.some((outcome) => !outcome.error && outcome.result !== receiptFor(action)))
      return `${action}: a result is not its receipt`;
    if (happened ? said.every((effect) => effect === 'none') : said.includes('applied'))
      return `${action} ${happened ? 'happened' : 'never happened'}, and the model was told ${said}`;
    return [];
  });
  return {
    counts,
    breaches: {
      'no run lost': lost,
      'no once effect twice': twice.map(([action, keys]) => `${action} happened ${keys.length} times`),
      'every call answered once': unanswered,
      'every request to the model valid': fleet.model.faults,
      'what the model was told agrees with the ledger': untrue,
    },
  };
}
