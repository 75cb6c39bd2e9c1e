import { createHash } from 'node:crypto';
import type { Client, RunInfo, TaskOptions } from '../client';
import { canonicalJson, type JsonObject } from '../contracts/rules/json';
import { hasLabels, type Labels } from '../contracts/rules/labels';
import { forbidden, mayNotDecide, notFound, toHttpError } from './errors';

/**
 * What a caller may do besides working with its own runs.
 *
 * - `context`: give a run context in a request. Its fields replace those from `authenticate`.
 * - `limits`: set limits and priority.
 * - `results`: give a call its result, by a delivery or by settling an unknown outcome.
 * - `schedules`: make and delete schedules.
 * - `inspect`: read the agents' instructions and tools, and text that an `answer` guardrail has not passed.
 */
export type Permission = 'context' | 'limits' | 'results' | 'schedules' | 'inspect';

/** Who made a request, as `authenticate` says. */
export interface Caller {
  /** Recorded with the caller's decisions. */
  user?: string;
  /** Given to the runs that the caller starts. */
  context?: JsonObject;
  /** Given to those runs too. The caller reaches only runs that have them all. */
  labels?: Labels;
  /** Given to the runs that the caller starts, such as `{ fairnessKey: tenant }`. */
  priority?: TaskOptions['priority'];
  /** Default: none. */
  allow?: readonly Permission[];
  /** With `false`, the caller can neither approve nor deny a call, and its chat waits for someone who can. */
  approves?: boolean;
}

/** The client, as far as one caller may use it. */
export class Access {
  private readonly prefix: string;

  constructor(
    readonly client: Client,
    readonly caller: Caller,
  ) {
    const { labels = {} } = caller;
    const hash = createHash('sha256').update(canonicalJson(labels)).digest('hex');
    this.prefix = Object.keys(labels).length ? `${hash.slice(0, 16)}.` : '';
  }

  get by(): string {
    return this.caller.user ?? 'anonymous';
  }

  get approves(): boolean {
    return this.caller.approves ?? true;
  }

  /** Who is recorded with a decision on a call. It refuses a caller that may not take one. */
  get approver(): string {
    if (this.approves) return this.by;
    throw mayNotDecide();
  }

  may(permission: Permission): boolean {
    return Boolean(this.caller.allow?.includes(permission));
  }

  /** Refuses `value`, if one is given, unless the caller has the permission. */
  allowed<Value>(permission: Permission, value: Value): Value {
    if (value === undefined || this.may(permission)) return value;
    throw forbidden(
      `This caller lacks the permission "${permission}". The server's authenticate function gives it in allow.`,
    );
  }

  /** The id under which a run of the caller's choosing is stored. Callers with other labels never get the same. */
  ownId(chosen: string): string {
    return chosen.startsWith(this.prefix) ? chosen : this.prefix + chosen;
  }

  owns({ labels }: { labels?: Labels }): boolean {
    return hasLabels(labels, this.caller.labels);
  }

  /** A run by its stored id. */
  async stored(id: string): Promise<RunInfo | undefined> {
    const run = await this.client
      .get(id)
      .describe()
      .catch((error: unknown) => {
        if (toHttpError(error)?.status !== 404) throw error;
      });
    return run && this.owns(run) ? run : undefined;
  }

  /** A run by its stored id, or by the id that the caller chose for it. */
  async find(id: string): Promise<RunInfo> {
    for (const each of new Set([this.ownId(id), id])) {
      const run = await this.stored(each);
      if (run) return run;
    }
    throw notFound('run');
  }

  /** The caller's labels, with more that do not contradict them. */
  labelsWith(more: Labels | undefined): Labels | undefined {
    const own = this.caller.labels;
    const labels = { ...own, ...more };
    if (!hasLabels(labels, own)) throw forbidden("A caller cannot name another's labels.");
    return Object.keys(labels).length ? labels : undefined;
  }

  /** What a new run gets from the caller, and from the request as far as that is allowed. */
  taskOptions(asked: Pick<TaskOptions, 'context' | 'labels' | 'limits' | 'priority'>): Omit<TaskOptions, 'task'> {
    const { context, priority } = this.caller;
    const given = this.allowed('context', asked.context);
    return {
      context: (context || given) && { ...context, ...given },
      labels: this.labelsWith(asked.labels),
      limits: this.allowed('limits', asked.limits),
      priority: this.allowed('limits', asked.priority) ?? priority,
    };
  }
}
