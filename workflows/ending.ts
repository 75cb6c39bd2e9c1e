import type { Json } from '../contracts/json';
import type { RunStatus } from '../contracts/run';

/** Thrown from any depth to end the run. The conversation must be valid by the time it leaves the loop. */
export class Ending {
  constructor(
    readonly status: RunStatus,
    readonly reason?: string,
    readonly answer: { text?: string; output?: Json } = {},
  ) {}
}
