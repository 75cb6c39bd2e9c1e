import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { activityInfo } from '@temporalio/activity';
import { MAX } from '../contracts/rules/sizes';
import type { Activities, ToolInput } from '../contracts/wire/activities';
import { boundResult } from '../tools/result/bound';
import { guard } from './guardrails/guard';
import { checkAnswer } from './model/check-answer';
import { compact } from './model/compact';
import { repair } from './model/repair';
import { model } from './model/reply';
import { copy } from './run/copy';
import { plan } from './run/plan';
import { type Activity, ActivityError, type Deployment } from './runtime/deployment';
import { supervise } from './runtime/supervise';
import { observeTool, trace } from './telemetry/observe';
import { accept } from './tools/accept';
import { boundsFor } from './tools/attempt';
import { check } from './tools/check';
import { program } from './tools/program';
import { compensate, fallback, reconcile } from './tools/recover';
import { tool } from './tools/run';
import { claim } from './tools/shared-key';

const ACTIVITIES: { [Type in keyof Activities]: Activity<Type> } = {
  'agent:plan': plan,
  'agent:copy': copy,
  'agent:model': model,
  'agent:compact': compact,
  'agent:check': check,
  'agent:repair': repair,
  'agent:check-answer': checkAnswer,
  'agent:claim': claim,
  'agent:reconcile': reconcile,
  'agent:fallback': fallback,
  'agent:compensate': compensate,
  'agent:store': (deployment, input) => boundResult(input.result, boundsFor(deployment, input)),
  'agent:notify': async ({ onApproval }, approval) => {
    await onApproval?.(approval);
    return null;
  },
  'agent:announce': async ({ onWait }, { wait, context = {} }) => {
    await onWait?.(wait, { context });
    return null;
  },
  'agent:record': async (_, record) => {
    const packed = (await promisify(gzip)(JSON.stringify(record))).toString('base64');
    return packed.length <= MAX.recordBytes ? packed : null;
  },
  'agent:accept': accept,
  'agent:guard': guard,
  'agent:program': program,
  'agent:blobs': async ({ blobs }, work) => {
    if ('put' in work) return blobs.put(work.run, Buffer.from(work.put, 'base64'));
    await blobs.erase(work.run, work.eraseUntil);
    return null;
  },
  'agent:trace': trace,
};

/** A worker's activities by type. Temporal hands `default` every type that has no entry, such as each tool's. */
export function createActivities(deployment: Deployment): Record<string, (input: never) => Promise<unknown>> {
  const all: Record<string, (deployment: Deployment, input: never) => Promise<unknown>> = {
    ...ACTIVITIES,
    default: async (_, input: ToolInput) => {
      const { activityType } = activityInfo();
      if (activityType.startsWith('tool:')) return observeTool(input, () => tool(deployment, input));
      // A later release scheduled it, and one of its workers may take the next attempt.
      throw new ActivityError('NotDeployed', { message: `This worker lacks ${activityType}.`, retryable: true });
    },
  };
  return Object.fromEntries(
    Object.entries(all).map(([type, activity]) => [
      type,
      (input: never) =>
        supervise({ deployment, scope: input, startedAt: performance.now() }, () => activity(deployment, input)),
    ]),
  );
}
