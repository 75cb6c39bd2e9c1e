// Names that Temporal stores. A released one can never change.

export const RUN_WORKFLOW = 'perdureRun';
/** The type of a failed run's failure, whose one detail is the run's result. */
export const RUN_FAILED = 'RunFailed';
export const DEFAULT_TASK_QUEUE = 'perdure';

/** A key that runs share is a workflow, on a queue that outlives any run's own. */
export const KEY = {
  workflow: 'perdureKey',
  idPrefix: 'perdure-key/',
  taskQueue: 'perdure-keys',
  query: 'state',
  signal: 'news',
  update: 'start',
  /** The type of that update's refusal when the call has started before. */
  startedBefore: 'StartedBefore',
} as const;

/** Work on the blob store that a client has a worker do. */
export const BLOBS = { workflow: 'perdureBlobs', idPrefix: 'perdure-blobs/' } as const;

/** Optional keyword attributes. A server without them loses the filters in its UI, and lists more slowly. */
export const SEARCH_ATTRIBUTES = { agent: 'PerdureAgent', status: 'PerdureStatus' } as const;
/** Optional too, and a keyword list. */
export const LABELS_ATTRIBUTE = 'PerdureLabels';

export const SIGNALS = { send: 'send', ask: 'subAgentAsks', answer: 'rootAnswers' } as const;
export const UPDATES = {
  approve: 'approve',
  deny: 'deny',
  answer: 'answer',
  deliver: 'deliver',
  expire: 'expire',
} as const;

/** A worker of the first release would skip a result guardrail, and finds no tool for a `guarded` type. */
export function toolActivityType(name: string, version: number, guarded = false): string {
  return `tool:${name}@${version}${guarded ? '+guardrail' : ''}`;
}

export function readToolActivityType(type: string): { name: string; version: number } | undefined {
  const [, name, version] = /^tool:(.+)@(\d+)(\+guardrail)?$/.exec(type) ?? [];
  return name === undefined ? undefined : { name, version: Number(version) };
}

/** A tool with a rate or concurrency limit gets a task queue of its own, on which Temporal enforces it. */
export function limitedTaskQueue(taskQueue: string, agent: string, tool: string): string {
  return `${taskQueue}/${agent}/${tool}`;
}

/**
 * A visibility query for runs, or for the executions of one run. Check each result's id: the embedded server finds
 * nothing for most texts with a quote or a backslash, however escaped, so only what comes before one is matched.
 */
export function runsQuery({ id = '', isPrefix }: { id?: string; isPrefix?: boolean } = {}): string {
  const start = id.replace(/['"\\].*/s, '');
  const clause = ` AND WorkflowId ${start === id && !isPrefix ? '=' : 'STARTS_WITH'} ${quoted(start)}`;
  return `WorkflowType = '${RUN_WORKFLOW}'${start && clause}`;
}

/** `text` as a string literal of a visibility query. */
export function quoted(text: string): string {
  // The server would take it for a fault of its own, and be asked again and again.
  if (text.includes('\0')) throw new Error('A name or id cannot hold the character NUL. Remove it.');
  return `'${text.replace(/[\\']/g, '\\$&')}'`;
}

const OWN_QUEUE = 'perdure-run/';

/** The queue of a run that `perdure run` began. Its worker takes no other run, so stopping it harms none. */
export const ownQueue = (id: string): string => OWN_QUEUE + id;
export const isOwnQueue = (taskQueue: string): boolean => taskQueue.startsWith(OWN_QUEUE);
