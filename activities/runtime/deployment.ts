import { ApplicationFailure, activityInfo } from '@temporalio/activity';
import type { DeployedAgent } from '../../agents/deployed-agent';
import type { Activities, FailureDetail, FailureType, Scope } from '../../contracts/wire/activities';
import type { Approval } from '../../contracts/wire/run';
import type { OpenWait } from '../../contracts/wire/wait';
import type { Blobs } from '../../temporal/blobs';
import type { Live } from '../../temporal/live-channel';
import type { RegisteredAttributes } from '../../temporal/search-attributes';
import type { ErrorSource, RunContext, Tool } from '../../tools/tool';
import type { Prompts } from '../model/prompt-cache';
import type { Tracer } from '../telemetry/tracer';

/** What one worker's activities share. */
export interface Deployment {
  agents: ReadonlyMap<string, DeployedAgent>;
  /** Brings an agent's tools up to date with its sources, such as MCP servers. */
  refresh(agent: string): Promise<void>;
  blobs: Blobs;
  live: Live;
  fastHeartbeats: boolean;
  prompts: Prompts;
  attributes: RegisteredAttributes;
  /** Payloads pass through a codec, so no text of a run may appear outside them. */
  encrypted: boolean;
  tracer?: Tracer;
  onApproval?(approval: Approval): unknown;
  onWait?(wait: OpenWait, run: { context: RunContext }): unknown;
  onError?(error: unknown, where: ErrorContext): unknown;
}

/** Where a user's own code threw. `tool` is empty for code that belongs to no tool. */
export interface ErrorContext {
  run: string;
  agent: string;
  tool: string;
  source: ErrorSource;
  /** Counts from 1. */
  attempt: number;
}

export type Activity<Type extends keyof Activities> = (
  deployment: Deployment,
  input: Parameters<Activities[Type]>[0],
) => Promise<ReturnType<Activities[Type]>>;

/** What an activity throws to fail in a stated way. `retryIn` overrides Temporal's backoff. */
export class ActivityError extends Error {
  /** Set for a failure that only stands for waiting. */
  isExpected = false;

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
      nonRetryable: !this.detail.retryable || this.detail.tooLate,
      // The SDK does not log these.
      category: this.isExpected ? 'BENIGN' : undefined,
      nextRetryDelay: this.retryIn,
      details: [{ attempt, since: activityInfo().scheduledTimestampMs, ...this.detail }],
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

/** A tool that a run has planned. Another worker may have seen it at its source before this one. */
export async function findTool(
  deployment: Deployment,
  { agent, name, version }: { agent: string; name: string; version: number },
): Promise<Tool | undefined> {
  const find = (): Tool | undefined => deployment.agents.get(agent)?.findTool(name, version);
  return find() ?? deployment.refresh(agent).then(find);
}

/** The run that the current activity works for. */
export function currentRun(): { id: string; execution: string } {
  const { workflowId = '', runId = '' } = activityInfo().workflowExecution ?? {};
  return { id: workflowId, execution: runId };
}
