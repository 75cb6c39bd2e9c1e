import type { Activities, ToolInput } from '../contracts/activities';
import { boundResult } from '../tools/bound-result';
import { check } from './check';
import { checkAnswer } from './check-answer';
import { compact } from './compact';
import { copy } from './copy';
import type { Deployment } from './deployment';
import { compensate, fallback, reconcile } from './hooks';
import { model } from './model';
import { observeTool, trace } from './observe';
import { plan } from './plan';
import { repair } from './repair';
import { supervise } from './supervise';
import { tool } from './tool';
import { boundsFor } from './tool-call';

export type Activity<Type extends keyof Activities> = (
  deployment: Deployment,
  input: Parameters<Activities[Type]>[0],
) => Promise<ReturnType<Activities[Type]>>;

const ACTIVITIES: { [Type in keyof Activities]: Activity<Type> } = {
  'agent:plan': plan,
  'agent:copy': copy,
  'agent:model': model,
  'agent:compact': compact,
  'agent:check': check,
  'agent:repair': repair,
  'agent:check-answer': checkAnswer,
  'agent:reconcile': reconcile,
  'agent:fallback': fallback,
  'agent:compensate': compensate,
  'agent:store': (deployment, input) => boundResult(input.result, boundsFor(deployment, input)),
  'agent:notify': async ({ onApproval }, approval) => {
    await onApproval?.(approval);
    return null;
  },
  'agent:trace': trace,
};

/** A worker's activities by type. Temporal hands `default` every type that has no entry, which is each tool's. */
export function createActivities(deployment: Deployment): Record<string, (input: never) => Promise<unknown>> {
  const all: Record<string, (deployment: Deployment, input: never) => Promise<unknown>> = {
    ...ACTIVITIES,
    default: (_, input: ToolInput) => observeTool(input, () => tool(deployment, input)),
  };
  return Object.fromEntries(
    Object.entries(all).map(([type, activity]) => [
      type,
      (input: never) =>
        supervise({ deployment, scope: input, startedAt: performance.now() }, () => activity(deployment, input)),
    ]),
  );
}
