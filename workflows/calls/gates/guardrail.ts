import { callBlocked } from '../../../contracts/rules/wording';
import { noteOf } from '../../../contracts/wire/guardrail';
import { RESERVED_TOOL_NAMES } from '../../../contracts/wire/plan';
import { guard } from '../../guardrails/guard';
import type { Run } from '../../run/run';
import { type ReadyCall, readyIn } from '../tool-call';
import type { Gate } from './gate';

/** Has the `call` guardrails judge each valid call, with the arguments that its tool would get. */
export const guardrail: Gate = {
  appliesTo: (run) => run.guarding.call.length > 0,
  before: (run, calls) => guardCalls(run, readyIn(calls)),
};

export async function guardCalls(run: Run, ready: ReadyCall[]): Promise<void> {
  const calls = ready.filter(({ tool }) => !RESERVED_TOOL_NAMES.includes(tool.name));
  const agents = run.guarding.call;
  const items = calls.map(
    ({ tool: { name, version }, input, verdict }) => ({ on: 'call', name, version, input, pin: verdict.pin }) as const,
  );
  const verdicts = await guard({ ...run.toolScope, agents, items }, run.plan);
  for (const [index, call] of calls.entries()) {
    const found = verdicts[index];
    if (!found) continue;
    const note = noteOf(found);
    run.journal.record({ type: 'guardrail', on: 'call', call: call.written.id, tool: call.tool.name, ...note });
    call.refuse(callBlocked(call.tool.name, note));
  }
}
