import type { RunResult, RunStatus } from '../../contracts/wire/run';

/** Thrown from any depth to end the run. The conversation must be valid by the time it leaves the loop. */
export class Ending {
  constructor(
    readonly status: RunStatus,
    readonly reason?: string,
    readonly result: Partial<Pick<RunResult, 'text' | 'output' | 'limit'>> = {},
  ) {}
}
