import type { WorkflowExecutionDescription } from '@temporalio/client';
import { defaultPayloadConverter, type Payload, type PayloadCodec } from '@temporalio/common';
import type { FailureDetail } from '../contracts/wire/activities';
import { readToolActivityType } from '../contracts/wire/names';
import type { WaitingOn } from '../contracts/wire/run';
import type { RunMemo } from '../contracts/wire/state';
import { listedWaits } from './list-waits';

export type PendingActivity = NonNullable<WorkflowExecutionDescription['raw']['pendingActivities']>[number];

const SHOWN = 100;
/** A healthy worker takes a run's next step well within this time. */
const STEP_MS = 5000;
const KINDS: Record<string, WaitingOn['kind']> = {
  'agent:model': 'model',
  'agent:compact': 'model',
  'agent:repair': 'model',
  'agent:claim': 'key',
};

const toMs = (time: PendingActivity['scheduledTime']): number | undefined =>
  time ? Number(time.seconds) * 1000 + Math.floor((time.nanos ?? 0) / 1e6) : undefined;
const toIso = (ms: number | undefined): string | undefined => (ms ? new Date(ms).toISOString() : undefined);

export const toolOf = ({ activityType }: PendingActivity): string | undefined =>
  readToolActivityType(activityType?.name ?? '')?.name;

/** What an open run waits on, as far as the server knows. */
export async function waitingOn(
  { raw, memo, closeTime }: WorkflowExecutionDescription,
  codec: PayloadCodec | undefined,
): Promise<WaitingOn[]> {
  if (closeTime) return [];
  const found: WaitingOn[] = [];
  const { status } = (memo ?? {}) as Partial<RunMemo>;
  const step = raw.pendingWorkflowTask;
  const due = toMs(step?.originalScheduledTime ?? step?.scheduledTime);
  if (step && due && (Number(step.attempt) > 1 || Date.now() - due > STEP_MS))
    found.push({ kind: 'worker', since: toIso(due), attempt: step.attempt ?? 1 });
  const { waits } = listedWaits(memo);
  for (const { kind, tool, requestedAt } of waits) found.push({ kind, name: tool, since: requestedAt });
  if (status === 'waiting' && !waits.length) found.push({ kind: 'approval' });
  for (const activity of raw.pendingActivities?.slice(0, SHOWN) ?? []) {
    const type = activity.activityType?.name ?? '';
    const tool = toolOf(activity);
    const kind = tool ? 'tool' : (KINDS[type] ?? 'step');
    const { message, since = toMs(activity.scheduledTime), attempt = 0 } = (await lastFailureOf(activity, codec)) ?? {};
    const name = tool ?? (kind === 'step' ? type.replace('agent:', '') : undefined);
    found.push({
      kind,
      name,
      since: toIso(since),
      attempt: Math.max(activity.attempt ?? 1, attempt + 1),
      lastError: message,
    });
  }
  for (const { workflowId } of raw.pendingChildren ?? [])
    found.push({ kind: 'sub-agent', name: workflowId ?? undefined });
  return found.slice(0, SHOWN);
}

export async function lastFailureOf(
  { lastFailure }: PendingActivity,
  codec: PayloadCodec | undefined,
): Promise<(Partial<FailureDetail> & { message: string }) | undefined> {
  if (!lastFailure) return undefined;
  if (lastFailure.timeoutFailureInfo) return { message: 'It timed out, or its worker died.' };
  // The server wraps a long failure, which it has cut short.
  const message = String(lastFailure.cause?.message ?? lastFailure.message);
  const payloads = lastFailure.applicationFailureInfo?.details?.payloads;
  return (await decode<FailureDetail>(payloads, codec).catch(() => undefined)) ?? { message };
}

export async function decode<Value>(
  payloads: Payload[] | null | undefined,
  codec: PayloadCodec | undefined,
): Promise<Value | undefined> {
  const [payload] = (payloads && codec ? await codec.decode(payloads) : payloads) ?? [];
  return payload && defaultPayloadConverter.fromPayload<Value>(payload);
}
