import type { Failure } from '../../contracts/rules/wording';
import type { WaitingOn } from '../../contracts/wire/run';

/** The calls that wait on a timer for their next attempt. The server knows of these only as timers. */
export class Backoffs extends Set<WaitingOn> {
  during<Result>(tool: string, { attempt, message }: Failure, timer: Promise<Result>): Promise<Result> {
    const entry = {
      kind: 'tool',
      name: tool,
      since: new Date().toISOString(),
      attempt: attempt + 1,
      lastError: message,
    } as const;
    this.add(entry);
    return timer.finally(() => this.delete(entry));
  }
}
