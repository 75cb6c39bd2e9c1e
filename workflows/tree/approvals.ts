import { uuid4 } from '@temporalio/workflow';
import type { JsonObject } from '../../contracts/rules/json';
import { PREVIEW_CHARS } from '../../contracts/rules/record';
import { clip } from '../../contracts/rules/text';
import { checkCalls } from '../calls/gates/check';
import type { ToolRef } from '../calls/gates/check-elsewhere';
import type { Run } from '../run/run';
import { announcer } from './announce';
import { type Reading, waitTimes } from './waits';

export interface ApprovalRequest {
  /** Absent in revision 1. */
  id?: string;
  call?: string;
  agent: string;
  tool: ToolRef;
  input: JsonObject;
}

export type Decision =
  { approved: true; by?: string; input?: JsonObject } | { approved: false; by?: string; reason?: string };

const EXPIRED: Decision = { approved: false, reason: 'Nobody decided before the deadline.' };

/** On the root: puts a call to a person, and waits for the decision or its deadline. */
export function requestApproval(run: Run, request: ApprovalRequest, from: string): Promise<Decision> {
  const { agent, tool, input } = request;
  const ms = tool.policy.approvalTimeout;
  const id = (run.revision > 1 && request.id) || uuid4().slice(0, 8);
  const shown = { id, run: run.id, agent, tool: tool.name, input, ...waitTimes(ms), kind: 'approval' } as const;
  const call = from === run.id ? request.call : undefined;
  run.journal.record({
    type: 'approval',
    id,
    agent,
    tool: tool.name,
    input: clip(JSON.stringify(input), PREVIEW_CHARS),
    call,
  });
  return run.waits.wait<Decision, Decision>({
    shown,
    from,
    timeout: ms === undefined ? undefined : { ms, summary: `Turn ${run.turns.count}: ${tool.name} waits for approval` },
    expired: EXPIRED,
    announce: announcer(run, shown),
    read: (answer) =>
      answer.approved && answer.input ? checkEdit(run, { ...request, input: answer.input }, answer) : { answer },
    onAnswer(decision) {
      const { approved, by } = decision;
      const reason = approved ? undefined : decision.reason;
      const edited = approved && decision.input ? true : undefined;
      run.journal.record({ type: 'decision', id, tool: tool.name, approved, edited, by: by && clip(by, 200), reason });
    },
  });
}

async function checkEdit(
  run: Run,
  { agent, tool, input }: ApprovalRequest,
  answer: Decision,
): Promise<Reading<Decision>> {
  const [verdict] =
    (await checkCalls(run, { ...run.toolScope, agent }, [{ tool, input }]).catch(() => undefined)) ?? [];
  if (verdict?.kind !== 'rejected') return { answer };
  const { field_errors: fieldErrors, last_error, message } = verdict.error;
  return {
    accepted: false,
    reason: fieldErrors ? 'The edited arguments are not valid.' : (last_error ?? message),
    fieldErrors,
  };
}
