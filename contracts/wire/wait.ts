import type { Json } from '../rules/json';
import type { Labels } from '../rules/labels';
import type { Approval } from './run';

/** What a call can wait for. An `event` is a result that `run.deliver` brings. */
export type WaitKind = 'approval' | 'question' | 'event' | 'sleep';

export const WAIT_KINDS = ['approval', 'question', 'event', 'sleep'] as const satisfies WaitKind[];

/** A call that waits for a person, for an event or for time to pass. */
export interface OpenWait extends Approval {
  kind: WaitKind;
  /** For an event: the name to deliver it under. */
  name?: string;
  labels?: Labels;
  /** Set when `input` was over 4 KiB and no worker gave it. It is then empty. */
  clipped?: true;
}

/** What a tool asks for in place of giving a result. `timeout` is in milliseconds. */
export type WaitRequest =
  | { kind: 'event'; name: string; timeout?: number }
  | { kind: 'question'; choices?: string[]; timeout?: number }
  | { kind: 'sleep'; timeout: number };

export interface AnswerRequest {
  id: string;
  text: string;
  by?: string;
}

/** The result of work that ended elsewhere. */
export interface DeliveredEvent {
  name: string;
  value: Json;
}

/** What became of a delivery. */
export type DeliveryStatus =
  /** Every call that waited for the name has taken it. */
  | 'delivered'
  /**
   * No call waits for the name yet, or no worker answered within 10 s. It is checked later. If it does not fit, a
   * `misfit` event says so and the call keeps waiting.
   */
  | 'held'
  /** The name was delivered before, and nothing changes. */
  | 'repeated';

/** A delivery that no call has taken yet, or the fingerprints of the names that calls have taken. */
export type SavedDelivery = DeliveredEvent | { taken: string[] };

export function toApproval({ id, run, agent, tool, input, requestedAt, deadline }: OpenWait): Approval {
  return { id, run, agent, tool, input, requestedAt, deadline };
}
