import type { WorkflowExecutionInfo } from '@temporalio/client';
import { executionInfoFromRaw } from '@temporalio/client/lib/helpers';
import { readPages } from '../contracts/rules/page';
import { fingerprint } from '../contracts/rules/text';
import type { Approval } from '../contracts/wire/run';
import type { RunMemo } from '../contracts/wire/state';
import type { OpenWait, WaitKind } from '../contracts/wire/wait';
import { hasCode, type Link } from './link';
import { type ListOptions, listQuery, matches } from './list-runs';
import { type RunInfo, toRunInfo } from './run-info';

/** The filters and the page of `client.waits`. */
export interface WaitsOptions extends Pick<ListOptions, 'agent' | 'labels'> {
  kind?: WaitKind;
  /** A page ends with the run that brings it to this many waits. Default 1,000. */
  limit?: number;
  /** The `next` of the page before. */
  after?: string;
}

/** Oldest first within the page. Pages go from the latest runs to the oldest, and the last has no `next`. */
export type WaitsPage = OpenWait[] & { next?: string };

const QUERIES_AT_ONCE = 10;

const oldestFirst = (a: Approval, b: Approval): number => a.requestedAt.localeCompare(b.requestedAt);

/** The waits that a run has listed in its memo. They are not `whole` for a first-release run, or very many or large ones. */
export function listedWaits(memo: Partial<RunMemo> = {}): { waits: OpenWait[]; whole: boolean } {
  const waits = Object.entries(memo).flatMap(([key, wait]) =>
    key.startsWith('wait:') && wait ? (wait as OpenWait) : [],
  );
  const whole = memo.status !== 'waiting' || (Boolean(memo.listsWaits) && !waits.some(({ clipped }) => clipped));
  return { waits: waits.sort(oldestFirst), whole };
}

/** A run's waits. It asks a worker only for what the memo lacks, and with none gives what the memo has. */
export async function waitsOf(
  link: Link,
  info: Omit<WorkflowExecutionInfo, 'raw'>,
  hasWorker: (taskQueue: string) => Promise<boolean>,
  onUnreachable?: (run: RunInfo) => void,
): Promise<OpenWait[]> {
  const run = toRunInfo(info);
  if (run.endedAt) return [];
  let { waits, whole } = listedWaits(info.memo);
  if (!whole && (await hasWorker(run.taskQueue))) {
    // A worker of the first release knows only of approvals.
    const ask = async (): Promise<OpenWait[]> =>
      info.memo?.listsWaits === undefined
        ? (await readPages((from) => link.query(run, 'approvals', from))).map((each) => ({ ...each, kind: 'approval' }))
        : readPages((from) => link.query(run, 'waits', from));
    try {
      [waits, whole] = [await ask(), true];
    } catch (error) {
      if (hasCode(error, 'RUN_NOT_FOUND')) return [];
      if (!hasCode(error, 'NO_WORKER')) throw error;
    }
  }
  if (!whole) onUnreachable?.(run);
  return run.labels ? waits.map((wait) => ({ ...wait, labels: run.labels })) : waits;
}

/** With a checksum, since the server reports a damaged token as a fault of its own. */
function cursorFor(token: Uint8Array): string {
  const text = Buffer.from(token).toString('base64url');
  return `${text}.${fingerprint(text)}`;
}

function tokenIn(cursor: string): Uint8Array {
  const token = Buffer.from(cursor.split('.')[0] ?? '', 'base64url');
  if (cursorFor(token) !== cursor) throw new Error('waits: after must be the `next` of an earlier page.');
  return token;
}

export async function listWaits(
  link: Link,
  { kind, limit = 1000, after, ...filter }: WaitsOptions,
): Promise<WaitsPage> {
  if (!Number.isInteger(limit) || limit < 1) throw new Error('waits: limit must be a whole number of at least 1.');
  const { workflowService, options } = link.temporal;
  const wanted = { ...filter, status: 'waiting' } as const;
  const request = { namespace: options.namespace, query: await listQuery(link, wanted) };
  const polled = new Map<string, Promise<boolean>>();
  const hasWorker = (taskQueue: string): Promise<boolean> =>
    polled.get(taskQueue) ?? (polled.set(taskQueue, link.hasWorker(taskQueue)).get(taskQueue) as Promise<boolean>);
  // Its worker may have just died. Asking again spares the queue's other runs the same wait.
  const unreachable = (run: RunInfo): void => void polled.delete(run.taskQueue);

  const found: OpenWait[] = [];
  let token: Uint8Array = after ? tokenIn(after) : Buffer.alloc(0);
  do {
    const pageSize = Math.min(1000, limit - found.length);
    const page = await workflowService.listWorkflowExecutions({ ...request, pageSize, nextPageToken: token });
    token = page.nextPageToken;
    const queue = page.executions.values();
    const drain = async (): Promise<void> => {
      for (const raw of queue) {
        const info = await executionInfoFromRaw(raw, options.loadedDataConverter, raw, options.namespace);
        if (!matches(toRunInfo(info), wanted)) continue;
        const waits = await waitsOf(link, info, hasWorker, unreachable);
        found.push(...waits.filter((wait) => (kind ?? wait.kind) === wait.kind));
      }
    };
    await Promise.all(Array.from({ length: QUERIES_AT_ONCE }, drain));
  } while (token.length && found.length < limit);
  // Not enumerable, so that the page is still a plain list to whatever compares or prints it.
  const next = token.length ? cursorFor(token) : undefined;
  return Object.defineProperty(found.sort(oldestFirst), 'next', { value: next });
}
