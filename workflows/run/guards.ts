import type { RunState, SavedGuards } from '../../contracts/wire/state';
import type { StatePart } from './part';

/** The counters that keep a run from going in circles. Each is counted by the one stage that enforces it. */
export class Guards implements StatePart {
  readonly key = 'state';
  counts = freshGuards();

  /** A person's message gives the run a new start. */
  reset(): void {
    this.counts = freshGuards();
  }

  /** For when making the latest calls again would be no loop. */
  forgetCalls(): void {
    this.counts.recent = [];
  }

  load({ guards }: RunState): void {
    this.counts = guards;
  }

  save(): Partial<RunState>[] {
    return [{ guards: this.counts }];
  }

  fork(): Partial<RunState>[] {
    return [{ guards: freshGuards() }];
  }
}

function freshGuards(): SavedGuards {
  return { stumbles: 0, compactions: 0, rejectedAnswers: 0, invalid: [], recent: [], loops: 0, breakers: [] };
}
