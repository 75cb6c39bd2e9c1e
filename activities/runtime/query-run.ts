import { getClient } from '@temporalio/activity';
import type { Queries } from '../../contracts/wire/queries';

const TIMEOUT_MS = 60_000;

/** Asks one execution of a run. A worker answers, after replaying it if need be. */
export function queryRun<Name extends keyof Queries>(
  { id, execution }: { id: string; execution: string },
  name: Name,
  argument: Parameters<Queries[Name]>[0],
): Promise<ReturnType<Queries[Name]>> {
  const client = getClient();
  return client.withDeadline(Date.now() + TIMEOUT_MS, () =>
    client.workflow.getHandle(id, execution).query(name, argument),
  );
}
