import { isCancellation, uuid4 } from '@temporalio/workflow';
import type { Attempted } from '../contracts/attempts';
import { cancelled, denied } from '../contracts/errors';
import type { JsonObject } from '../contracts/json';
import type { EffectState } from '../contracts/outcome';
import { checkCalls } from './check';
import { delegate } from './delegate';
import { guardEffect, recordEffect } from './effects';
import type { Pool } from './pool';
import type { Run } from './run';
import { runTool } from './run-tool';
import { type ReadyStep, refusal } from './step';

/** What the calls of one turn share. */
export interface Slots {
  /** How many of them start sub-agents. */
  delegates: number;
  forTools: Pool;
  /** Apart from the tools: a sub-agent may need a key that a call holds while it waits for a place. */
  forAgents: Pool;
}

/** A call's progress through approval, which an edit or a new schema sends round again. */
export interface Pass {
  idempotencyKey: string;
  /** The schemas under which a person has approved it. */
  approved: string[];
  /** The attempts made before it was sent round again, and what they may have done. */
  attempts: number;
  effect: EffectState;
}

/** Takes a checked call through its key, its approval and its attempts, and sets its outcome. */
export async function execute(run: Run, step: ReadyStep, slots: Slots): Promise<void> {
  const pass: Pass = { idempotencyKey: uuid4(), approved: [], attempts: 0, effect: 'none' };
  try {
    // The key comes first, so that nobody is asked to approve what has already been done.
    while (!step.end) step.end = await guardEffect(run, step, () => approveAndRun(run, step, pass, slots));
  } catch (error) {
    if (!isCancellation(error)) throw error;
    step.end = refusal(cancelled(step.call.name, pass.effect));
  }
}

/** Resolves to `undefined` when the call changed on the way and must start over. */
async function approveAndRun(run: Run, step: ReadyStep, pass: Pass, slots: Slots): Promise<Attempted | undefined> {
  const { tool, verdict } = step;
  if (verdict.approval && !pass.approved.includes(verdict.approval)) {
    // From a sub-agent this is a signal, so it holds no more than it must.
    const decision = await run.root.ask('approve', {
      agent: run.plan.agent,
      tool: { name: tool.name, version: tool.version, policy: tool.policy },
      input: verdict.input ?? step.input,
    });
    if (!decision.approved) return refusal(denied(tool.name, decision.reason, pass.effect));
    pass.approved.push(verdict.approval);
    if (decision.input) return applyEdit(run, step, pass, decision.input);
  }
  return (tool.delegate ? slots.forAgents : slots.forTools)(async () => {
    if (run.cancelled) return refusal(cancelled(tool.name, pass.effect));
    const startedAt = Date.now();
    const end = tool.delegate
      ? await delegate(run, step, tool.delegate, slots.delegates)
      : await recordEffect(run, step, pass, () => runTool(run, step, pass));
    step.ms = Date.now() - startedAt;
    if (end?.attempts) run.state.usage.toolCalls++;
    return end;
  });
}

async function applyEdit(run: Run, step: ReadyStep, pass: Pass, input: JsonObject): Promise<Attempted | undefined> {
  step.input = input;
  step.changed = { by: 'approver', arguments: input };
  const [verdict] = await checkCalls(run, run.toolScope, [{ tool: step.tool, input }]);
  if (verdict?.kind !== 'runnable') return verdict && refusal(verdict.error);
  step.verdict = verdict;
  // The approver wrote these arguments, and they were checked against the schema as it is now.
  if (verdict.approval) pass.approved.push(verdict.approval);
  return undefined;
}
