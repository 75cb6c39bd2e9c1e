// Names that Temporal stores. A released one can never change.

export const RUN_WORKFLOW = 'perdureRun';
/** The type of a failed run's failure, whose one detail is the run's result. */
export const RUN_FAILED = 'RunFailed';
export const DEFAULT_TASK_QUEUE = 'perdure';

/** Optional keyword attributes. A server without them loses only the filters in its UI. */
export const SEARCH_ATTRIBUTES = { agent: 'PerdureAgent', status: 'PerdureStatus' } as const;

export const SIGNALS = { send: 'send', ask: 'subAgentAsks', answer: 'rootAnswers' } as const;
export const UPDATES = { approve: 'approve', deny: 'deny' } as const;

export function toolActivityType(name: string, version: number): string {
  return `tool:${name}@${version}`;
}

/** A tool with a rate or concurrency limit gets a task queue of its own, on which Temporal enforces it. */
export function limitedTaskQueue(taskQueue: string, agent: string, tool: string): string {
  return `${taskQueue}/${agent}/${tool}`;
}

/**
 * A visibility query for runs, or for the executions of one run. Check each result's id: the embedded server finds
 * nothing for most texts with a quote or a backslash, however escaped, so only what comes before one is matched.
 */
export function runsQuery({ id = '' }: { id?: string } = {}): string {
  const start = id.replace(/['"\\].*/s, '');
  const clause = ` AND WorkflowId ${start === id ? '=' : 'STARTS_WITH'} ${quoted(start)}`;
  return `WorkflowType = '${RUN_WORKFLOW}'${start && clause}`;
}

/** `text` as a string literal of a visibility query. */
export function quoted(text: string): string {
  return `'${text.replace(/[\\']/g, '\\$&')}'`;
}

const OWN_QUEUE = 'perdure-run/';

/** The queue of a run that `perdure run` began. Its worker takes no other run, so stopping it harms none. */
export const ownQueue = (id: string): string => OWN_QUEUE + id;
export const isOwnQueue = (taskQueue: string): boolean => taskQueue.startsWith(OWN_QUEUE);
