import { hasLabels, type Labels, labelTerms } from '../contracts/rules/labels';
import { LABELS_ATTRIBUTE, quoted, runsQuery, SEARCH_ATTRIBUTES } from '../contracts/wire/names';
import { isOpen, type RunPhase } from '../contracts/wire/run';
import { ifDeleted, type Link } from './link';
import { describeFully, type RunInfo, toRunInfo } from './run-info';

/** The filters of `client.list`. */
export interface ListOptions {
  agent?: string;
  status?: RunPhase;
  /** Only runs that are open, or ended after this time. */
  since?: Date;
  /** Only runs that have all of these. */
  labels?: Labels;
  /** Only the runs that the list has after the one with this id. */
  after?: string;
}

const DESCRIBED_AT_ONCE = 20;
const OPEN = "ExecutionStatus = 'Running'";

/**
 * A query that finds at least the executions that `matches` accepts. It narrows by the attributes that the server has,
 * and lets through executions that lack them: those that no worker has opened yet, and those from before.
 */
export async function listQuery(link: Link, { agent, status, since, labels }: ListOptions): Promise<string> {
  const { attributes, temporal } = link;
  const either = (name: string, test: string): string => `(${name} ${test} OR ${name} IS NULL)`;
  const clauses = [runsQuery(), isOpen(status) ? OPEN : "ExecutionStatus != 'ContinuedAsNew'"];
  if (since) clauses.push(`(${OPEN} OR CloseTime > ${quoted(since.toISOString())})`);
  if ((agent || status) && (await attributes.agentAndStatus(temporal))) {
    if (agent) clauses.push(either(SEARCH_ATTRIBUTES.agent, `= ${quoted(agent)}`));
    // An execution that Temporal ended still has the status that it had while it was open.
    const statuses = status === 'cancelled' || status === 'failed' ? [status, 'running', 'waiting'] : [status ?? ''];
    if (status) clauses.push(either(SEARCH_ATTRIBUTES.status, `IN (${statuses.map(quoted).join(', ')})`));
  }
  const terms = labelTerms(labels);
  if (terms.length && (await attributes.labels(temporal)))
    clauses.push(...terms.map((term) => either(LABELS_ATTRIBUTE, `= ${quoted(term)}`)));
  return clauses.join(' AND ');
}

export function matches(run: RunInfo, { agent, status, labels }: ListOptions): boolean {
  return (agent ?? run.agent) === run.agent && (status ?? run.status) === run.status && hasLabels(run.labels, labels);
}

/** The latest listed execution of each run, from the listing alone. */
export async function* listExecutions(link: Link, options: ListOptions): AsyncGenerator<RunInfo> {
  // Follow-ups give a run several ended executions.
  const seen = new Set<string>();
  for await (const execution of link.temporal.workflow.list({ query: await listQuery(link, options), pageSize: 200 })) {
    const run = toRunInfo(execution);
    if (seen.has(run.id)) continue;
    seen.add(run.id);
    if (matches(run, options)) yield run;
  }
}

/** Open runs first, then the latest to end. The list can lag the runs by a moment. */
export async function* listRuns(link: Link, options: ListOptions): AsyncGenerator<RunInfo> {
  const complete = async (run: RunInfo): Promise<RunInfo[]> => {
    if (run.endedAt && !options.status) return [run];
    const now = await describeFully(link, run.id).catch(ifDeleted);
    // A filter on status can find an execution that a follow-up has since replaced.
    if (run.endedAt) return now?.execution === run.execution ? [run] : [];
    return [now?.waitingOn ? { ...run, waitingOn: now.waitingOn } : run];
  };
  let batch: RunInfo[] = [];
  let skipThrough = options.after;
  for await (const run of listExecutions(link, options)) {
    if (skipThrough !== undefined) {
      if (run.id === skipThrough) skipThrough = undefined;
      continue;
    }
    if (batch.push(run) < DESCRIBED_AT_ONCE) continue;
    yield* (await Promise.all(batch.map(complete))).flat();
    batch = [];
  }
  yield* (await Promise.all(batch.map(complete))).flat();
}
