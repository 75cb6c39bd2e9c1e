import { ApplicationFailure, activityInfo } from '@temporalio/activity';
import type { DeployedAgent } from '../agents/deployed-agent';
import type { FailureDetail, FailureType, Scope } from '../contracts/activities';
import type { Approval } from '../contracts/run';
import type { Blobs } from './blobs';
import type { Prompts } from './prompts';
import type { Tracer } from './tracer';

/** What one worker's activities share. */
export interface Deployment {
  agents: ReadonlyMap<string, DeployedAgent>;
  blobs: Blobs;
  prompts: Prompts;
  /** Payloads pass through a codec, so no text of a run may appear outside them. */
  encrypted: boolean;
  tracer?: Tracer;
  onApproval?(approval: Approval): unknown;
}

/** What an activity throws to fail in a stated way. `retryIn` overrides Temporal's backoff. */
export class ActivityError extends Error {
  constructor(
    readonly type: FailureType,
    readonly detail: Omit<FailureDetail, 'attempt'> & { attempt?: number },
    readonly retryIn?: number,
  ) {
    super(detail.message);
  }

  toFailure(encrypted: boolean, attempt: number): ApplicationFailure {
    const failure = ApplicationFailure.create({
      type: this.type,
      message: encrypted ? 'The attempt failed. The details give the reason.' : this.message,
      nonRetryable: !this.detail.retryable,
      nextRetryDelay: this.retryIn,
      details: [{ attempt, ...this.detail }],
    });
    failure.stack = '';
    return failure;
  }
}

export function agentFor({ agents }: Deployment, { agent }: Scope): DeployedAgent {
  const found = agents.get(agent);
  if (found) return found;
  throw new ActivityError('NotDeployed', { message: `This worker has no agent named ${agent}.`, retryable: true });
}

/** The run that the current activity works for. */
export function currentRun(): { id: string; execution: string } {
  const { workflowId = '', runId = '' } = activityInfo().workflowExecution ?? {};
  return { id: workflowId, execution: runId };
}
