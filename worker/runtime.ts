import { DefaultLogger, type LogEntry, type LogLevel, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { DURATIONS } from '../activities/telemetry/observe';
import { messageOf } from '../contracts/rules/text';

/** One line of a worker's log. `run` is the run's id, where there is one. */
export interface LogLine {
  time: string;
  level: Lowercase<LogLevel>;
  message: string;
  run?: string;
  [field: string]: unknown;
}

export type LogSink = (line: LogLine) => void;

const jsonLog: LogSink = (line) => void process.stderr.write(`${JSON.stringify(line)}\n`);

/** Only these pass, since the SDK also hands the logger task tokens and whole errors. */
const FIELDS = [
  'activityType',
  'attempt',
  'taskQueue',
  'state',
  'agent',
  'model',
  'tool',
  'source',
  'outcome',
  'ms',
  'stack',
];

/** The SDK warns of this for each tool that has a task queue of its own, where it is as intended. */
const TOOL_QUEUE_WARNING = 'No workflows registered';

const SECONDS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600];

let sink: LogSink = jsonLog;
let metricsAt: string | undefined;

/**
 * Sets up Temporal's runtime, of which a process has one, unless the program has done so itself.
 * Resolves to the address of the runtime's Prometheus endpoint, if it has one of ours.
 */
export function installRuntime(log: LogSink | undefined, metricsAddress: string | undefined): string | undefined {
  if (log) sink = log;
  if (Runtime._instance) return metricsAt;
  metricsAt = metricsAddress;
  const prometheus = metricsAddress && {
    bindAddress: metricsAddress,
    countersTotalSuffix: true,
    unitSuffix: true,
    useSecondsForDurations: true,
    histogramBucketOverrides: { [DURATIONS.model]: SECONDS, [DURATIONS.tool]: SECONDS },
  };
  const logger = new DefaultLogger('INFO', (entry) => {
    if (entry.message.startsWith(TOOL_QUEUE_WARNING)) return;
    try {
      sink(toLine(entry));
    } catch {
      // A log that fails must not fail the work that it reports.
    }
  });
  const runtime = Runtime.install({
    logger,
    // Each worker handles the signals that it was given.
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'WARN' }), forward: {} },
      metrics: prometheus ? { prometheus } : undefined,
    },
  });
  // The SDK holds lines for up to 200 ms to sort them among its native ones, and a killed worker would lose them.
  Object.assign(runtime, { logger });
  return metricsAt;
}

/** Needs no runtime. */
export function writeLog(log: LogSink | undefined, level: LogLevel, message: string, meta: object): void {
  (log ?? sink)(toLine({ level, message, meta }));
}

function toLine({ level, message, meta = {} }: Omit<LogEntry, 'timestampNanos'>): LogLine {
  return {
    time: new Date().toISOString(),
    level: level.toLowerCase() as LogLine['level'],
    message,
    run: meta.workflowId,
    ...Object.fromEntries(FIELDS.map((field) => [field, meta[field]])),
    error: meta.error === undefined ? undefined : messageOf(meta.error),
  };
}
