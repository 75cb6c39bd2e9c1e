import type { JsonObject } from '../../../contracts/rules/json';
import { denied } from '../../../contracts/rules/wording';
import { idFor } from '../../run/ids';
import type { Run } from '../../run/run';
import { checkCalls } from '../gates/check';
import { guardCalls } from '../gates/guardrail';
import { type ReadyCall, refusal } from '../tool-call';
import type { Layer, Next } from './layer';

/** Holds a call that needs approval until a person decides. Edited arguments start over. */
export const approval: Layer = async (run, call, next) => {
  const { tool, verdict } = call;
  if (verdict.approval && !call.approved.includes(verdict.approval)) {
    // From a sub-agent this is a signal, so it holds no more than it must.
    const decision = await run.root.ask('approve', {
      id: run.revision > 1 ? idFor(run.revision, call.idempotencyKey, call.approved.length).slice(0, 8) : undefined,
      call: run.origin.parent ? undefined : call.written.id,
      agent: run.plan.agent,
      tool: { name: tool.name, version: tool.version, policy: tool.policy },
      input: verdict.input ?? call.input,
    });
    if (!decision.approved) return refusal(denied(tool.name, decision.reason, call.earlier.effect));
    call.approved.push(verdict.approval);
    if (decision.input) return applyEdit(run, call, decision.input);
  }
  return next();
};

async function applyEdit(run: Run, call: ReadyCall, input: JsonObject): ReturnType<Next> {
  call.rewrite(input, 'approver');
  const [verdict] = await checkCalls(run, run.toolScope, [{ tool: call.tool, input }]);
  if (verdict?.kind !== 'runnable') return verdict && refusal(verdict.error);
  call.accept(verdict);
  if (run.guarding.call.length) await guardCalls(run, [call]);
  if (call.end) return call.end;
  // The approver wrote these arguments, and they were checked against the schema as it is now.
  if (verdict.approval) call.approved.push(verdict.approval);
  return undefined;
}
