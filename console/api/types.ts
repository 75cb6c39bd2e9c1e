// What the server's routes answer, as JSON.
import type { RunInfo } from '../../client/run-info';
import type { JsonSchema } from '../../contracts/rules/json';
import type { Limits, PlannedTool } from '../../contracts/wire/plan';
import type { RunResult, UnknownOutcome } from '../../contracts/wire/run';
import type { OpenWait } from '../../contracts/wire/wait';

export type { ToolStats } from '../../util/tool-stats';

export interface ServerInfo {
  user: string;
  namespace: string;
  hasWorker: boolean;
  temporalUi?: string;
}

export type RunRow = Omit<RunInfo, 'startedAt' | 'endedAt'> & {
  startedAt: string;
  endedAt?: string;
};

export type RunDetail = RunRow & { waits: OpenWait[]; result?: RunResult };

export interface Inbox {
  waits: OpenWait[];
  spent: (RunRow & { limit?: keyof Limits })[];
  unknown: (UnknownOutcome & { root: string })[];
}

export type AgentTool = PlannedTool & { outputSchema?: JsonSchema };

/** A caller that may not inspect agents gets only the name and the description. */
export interface AgentInfo {
  name: string;
  description?: string;
  model?: string;
  instructions?: string;
  /** The instructions are computed for each run. */
  computed?: boolean;
  tools?: AgentTool[];
}
