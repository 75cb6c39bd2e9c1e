import type { Fleet } from '../../test/support/fleet';
import type { Visit } from '../../test/support/outside';
import { until } from '../../test/support/until';
import type { Dice } from './dice';

const TERMINATED = 0.1;

/** What people do to runs: they terminate some in mid-call and take them up again, and give others a new plan. */
export class Meddler {
  readonly terminated = new Set<string>();
  /** The runs that are to get a new plan. */
  readonly changing = new Set<string>();
  private readonly work = new Map<string, Promise<unknown>>();

  constructor(
    private readonly fleet: Fleet,
    private readonly dice: Dice,
  ) {}

  /** Resolves once what was done to this run has reached it. */
  settled(id: string): Promise<unknown> | undefined {
    return this.work.get(id);
  }

  /** Acts once for each run, as a tool of it or of a sub-agent is about to have its effect. */
  notice({ what, runId = '' }: Visit): void {
    const [id = ''] = runId.split('/');
    if (!what.endsWith('.begin') || !id.startsWith('run-') || this.work.has(id)) return;
    const run = this.fleet.client.get(id);
    if (this.changing.has(id))
      this.work.set(
        id,
        throughOutages(() => run.replan()),
      );
    else if (this.dice('terminate', id) < TERMINATED) this.work.set(id, this.terminate(id));
  }

  private async terminate(id: string): Promise<void> {
    const { client } = this.fleet;
    const run = client.get(id);
    this.terminated.add(id);
    await throughOutages(async () => {
      const { execution, endedAt } = await run.describe();
      if (!endedAt) await client.temporal.workflow.getHandle(id, execution).terminate();
    });
    await throughOutages(() => run.send('Go on.'));
  }
}

const throughOutages = (request: () => Promise<unknown>): Promise<unknown> =>
  until(
    () =>
      request().then(
        () => true,
        () => false,
      ),
    String(request),
  );
