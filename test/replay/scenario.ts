import type { Agent } from 'perdure';
import type { RigRun, RigRunOptions } from 'perdure/testing';

/** A run to record. Its model is scripted. */
export interface Scenario {
  agent: Agent;
  options?: RigRunOptions;
  /** What a person or a deploy does meanwhile. It may resolve to the id of a second run to record. */
  steer?(started: RigRun<unknown>): Promise<unknown>;
  /** Also record the workflows of shared keys. */
  keys?: true;
  /** Default `completed`. */
  status?: string;
  /** Texts in its events or activity types, which prove that the run took the path that it is named for. */
  shows: string[];
}

export type Scenarios = Record<string, () => Scenario>;
