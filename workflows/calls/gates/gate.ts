import type { Run } from '../../run/run';
import type { ToolCall } from '../tool-call';

/** A stage that judges all calls of a turn together. Modules are shared between runs, so a gate holds no state. */
export interface Gate {
  /** Default: to every run. A gate that is left out adds no `await`, which would change an earlier revision's replay. */
  appliesTo?(run: Run): boolean;
  before(run: Run, calls: ToolCall[]): void | Promise<void>;
  /** Once every call has its outcome, last gate first. */
  after?(run: Run, calls: ToolCall[]): void;
}
