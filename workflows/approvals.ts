import {
  ApplicationFailure,
  CancellationScope,
  condition,
  defineUpdate,
  setHandler,
  uuid4,
} from '@temporalio/workflow';
import { isJsonObject, type JsonObject, jsonBytes } from '../contracts/json';
import { UPDATES } from '../contracts/names';
import type { Approval, ApproveRequest, DecisionReceipt, DenyRequest } from '../contracts/run';
import { formatBytes, MAX } from '../contracts/sizes';
import { clip } from '../contracts/text';
import { perform } from './activity';
import { checkCalls, type ToolRef } from './check';
import { setPhase } from './display';
import type { Run } from './run';

export interface ApprovalRequest {
  agent: string;
  tool: ToolRef;
  input: JsonObject;
}

export type Decision =
  { approved: true; by?: string; input?: JsonObject } | { approved: false; by?: string; reason?: string };

interface Pending extends ApprovalRequest {
  approval: Approval;
  decision?: Decision;
}

const STALE = 'That approval is not pending: it was already decided, ran out of time, or never existed.';

/** The calls that wait for a person, those of sub-agents included. */
export class Approvals {
  private readonly pending = new Map<string, Pending>();

  constructor(private readonly run: Run) {
    // A refusal by a validator leaves no trace in history.
    const validator = (request: ApproveRequest | DenyRequest): void => {
      const fault = this.faultIn(request);
      if (fault) throw ApplicationFailure.nonRetryable(fault, 'DecisionRefused');
    };
    setHandler(defineUpdate<DecisionReceipt, [ApproveRequest]>(UPDATES.approve), (request) => this.approve(request), {
      validator,
      description: 'Lets a call run. Input: {"id": "…", "by": "your name"}, and "input" to change its arguments.',
    });
    setHandler(
      defineUpdate<DecisionReceipt, [DenyRequest]>(UPDATES.deny),
      ({ id, by, reason }) => this.decide(id, { approved: false, by, reason: reason && clip(reason, MAX.errorChars) }),
      { validator, description: 'Refuses a call. Input: {"id": "…", "by": "your name", "reason": "…"}' },
    );
  }

  list(): Approval[] {
    return [...this.pending.values()].filter(({ decision }) => !decision).map(({ approval }) => approval);
  }

  /** Puts a call to a person and waits for the decision, or for its deadline. */
  async request(request: ApprovalRequest): Promise<Decision> {
    const { run } = this;
    const { agent, tool, input } = request;
    const timeout = tool.policy.approvalTimeout;
    const id = uuid4().slice(0, 8);
    const at = (offset: number): string => new Date(Date.now() + offset).toISOString();
    const deadline = timeout === undefined ? undefined : at(timeout);
    const approval = { id, run: run.id, agent, tool: tool.name, input, requestedAt: at(0), deadline };
    const pending: Pending = { ...request, approval };
    this.pending.set(id, pending);
    run.record({ type: 'approval', id, agent, tool: tool.name, input: clip(JSON.stringify(input), 500) });
    setPhase(run, 'waiting');

    const notifying = new CancellationScope();
    // A hook that fails must not decide anything: the call waits all the same.
    if (run.plan.features.notifies) notifying.run(() => notify(approval)).catch(() => undefined);
    try {
      const decided = (): boolean => pending.decision !== undefined;
      const summary = `Turn ${run.state.turns}: ${tool.name} waits for approval`;
      await (timeout === undefined ? condition(decided) : condition(decided, Math.max(1, timeout), { summary }));
      if (!decided()) this.decide(id, { approved: false, reason: 'Nobody decided before the deadline.' });
      return pending.decision as Decision;
    } finally {
      notifying.cancel();
      this.pending.delete(id);
      setPhase(run, this.list().length ? 'waiting' : 'running');
    }
  }

  private faultIn(request: ApproveRequest & DenyRequest): string | undefined {
    if (!isJsonObject(request) || typeof request.id !== 'string')
      return 'The input must be an object such as {"id": "…"}.';
    const { id, by, reason, input, ...rest } = request as ApproveRequest & DenyRequest;
    // A misspelt "input" would otherwise approve the very arguments that it meant to replace.
    if (Object.keys(rest).length) return 'A decision takes only "id", "by", "input" and "reason".';
    if ([by, reason].some((text) => text !== undefined && typeof text !== 'string'))
      return '"by" and "reason" must be text.';
    if (input !== undefined && (!isJsonObject(input) || jsonBytes(input) > MAX.changedArgumentsBytes))
      return `"input" must be a JSON object of at most ${formatBytes(MAX.changedArgumentsBytes)}.`;
    return this.list().some((approval) => approval.id === id) ? undefined : STALE;
  }

  private async approve({ id, by, input }: ApproveRequest): Promise<DecisionReceipt> {
    const pending = this.pending.get(id);
    if (pending && input) {
      const scope = { ...this.run.toolScope, agent: pending.agent };
      const verdicts = await checkCalls(this.run, scope, [{ tool: pending.tool, input }]).catch(() => undefined);
      const [verdict] = verdicts ?? [];
      if (verdict?.kind === 'rejected') {
        const { field_errors: fieldErrors, last_error, message } = verdict.error;
        return {
          accepted: false,
          reason: fieldErrors ? 'The edited arguments are not valid.' : (last_error ?? message),
          fieldErrors,
        };
      }
    }
    return this.decide(id, { approved: true, by, input });
  }

  private decide(id: string, decision: Decision): DecisionReceipt {
    const pending = this.pending.get(id);
    if (!pending || pending.decision || this.run.cancelled) return { accepted: false, reason: STALE };
    pending.decision = decision;
    const { approved, by } = decision;
    const reason = approved ? undefined : decision.reason;
    const edited = approved && decision.input ? true : undefined;
    const tool = pending.tool.name;
    this.run.record({ type: 'decision', id, tool, approved, edited, by: by && clip(by, 200), reason });
    return { accepted: true };
  }
}

function notify(approval: Approval): Promise<null> {
  const retry = { maximumAttempts: 20, maximumInterval: 300_000 };
  return perform('agent:notify', approval, { summary: `Ask for approval of ${approval.tool}`, retry });
}
