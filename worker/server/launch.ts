import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LABELS_ATTRIBUTE, SEARCH_ATTRIBUTES } from '../../contracts/wire/names.js';
import { LOOPBACK } from '../../temporal/find-server';
import type { Ports } from './ports.js';

export interface Settings extends Partial<Ports> {
  cli: string;
  dir: string;
  ui: boolean;
  searchAttributes: boolean;
  codecEndpoint?: string;
}

const ATTRIBUTES = [
  ...Object.values(SEARCH_ATTRIBUTES).map((name) => [name, 'Keyword']),
  [LABELS_ATTRIBUTE, 'KeywordList'],
];
export const RETENTION_DAYS = 90;

/** Together with the write-ahead log, these take a turn from about 200 ms to about 40 ms. */
export const TUNING = {
  // Otherwise a rollover or follow-up within a second of the last one waits out that second.
  'history.workflowIdReuseMinimalInterval': '0s',
  'history.transferProcessorMaxPollRPS': 10_000,
  'system.enableActivityEagerExecution': true,
  // Otherwise every retry waits at least a second.
  'history.timerProcessorMaxTimeShift': '50ms',
  'frontend.enableServerVersionCheck': false,
  // Otherwise a deleted run stays for a minute or two.
  'history.transferProcessorUpdateAckInterval': '2s',
  'history.visibilityProcessorUpdateAckInterval': '2s',
};

export const FAIRNESS = {
  // Otherwise a fairness key is ignored.
  'matching.enableFairness': true,
  // Serves the tasks that were queued before fairness was switched on.
  'matching.enableMigration': true,
  // Tasks are put in order only within a partition.
  'matching.numTaskqueueWritePartitions': 1,
};

// The shell becomes the server, after leaving a watcher that kills the process group when the keeper's pipe closes.
// So even a keeper killed with -9 leaves no server behind. On Windows a child dies with its parent anyway.
const DIE_WITH_PARENT = 'exec 3<&0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';

export function launch(settings: Settings, ports: Ports): ChildProcess {
  const log = openSync(logFile(settings), 'w');
  const posix = process.platform !== 'win32';
  const args = serverArguments(settings, ports);
  const server = spawn(
    posix ? '/bin/sh' : settings.cli,
    posix ? ['-c', DIE_WITH_PARENT, 'sh', settings.cli, ...args] : args,
    {
      stdio: ['pipe', 'pipe', log],
      detached: posix,
      windowsHide: true,
    },
  );
  closeSync(log);
  return server;
}

/** Resolves once the server takes calls and its namespace is set up. */
export async function whenReady(
  server: ChildProcess,
  settings: Settings,
  { port }: Ports,
  isNew: boolean,
): Promise<void> {
  const address = `${LOOPBACK}:${port}`;
  // The CLI prints its port last, after it has registered the search attributes.
  const announced = new Promise<true>((resolve) => {
    let printed = '';
    server.stdout?.on('data', (chunk) => {
      printed = printed.slice(-200) + chunk;
      if (printed.includes(`:${port}`)) resolve(true);
    });
  });
  if (!(await Promise.race([announced, once(server, 'exit').then(() => false)]))) {
    const said = readFileSync(logFile(settings), 'utf8').trim().slice(-1000);
    throw new Error(`${settings.cli} exited while starting. It said: ${said || 'nothing'}`);
  }
  const operator = (...args: string[]) =>
    promisify(execFile)(settings.cli, [
      'operator',
      ...args,
      '--namespace=default',
      '--disable-config-file',
      `--address=${address}`,
    ]);
  await operator('namespace', 'update', `--retention=${RETENTION_DAYS}d`);
  // The server registers attributes only in a new database.
  if (!isNew && settings.searchAttributes)
    await operator(
      'search-attribute',
      'create',
      ...ATTRIBUTES.flatMap(([name, type]) => [`--name=${name}`, `--type=${type}`]),
    );
}

export const databaseFile = ({ dir }: { dir: string }): string => join(dir, 'temporal.db');
export const logFile = ({ dir }: { dir: string }): string => join(dir, 'temporal.log');

function serverArguments({ dir, searchAttributes, codecEndpoint }: Settings, { port, uiPort }: Ports): string[] {
  // The retention is set just after the start, and has to reach the server's cache before a first run ends.
  const config = { ...TUNING, ...FAIRNESS, 'system.namespaceCacheRefreshInterval': '500ms' };
  return [
    'server',
    'start-dev',
    `--ip=${LOOPBACK}`,
    `--port=${port}`,
    uiPort ? `--ui-port=${uiPort}` : '--headless',
    ...(codecEndpoint ? [`--ui-codec-endpoint=${codecEndpoint}`] : []),
    `--db-filename=${databaseFile({ dir })}`,
    '--sqlite-pragma=journal_mode=WAL',
    '--sqlite-pragma=synchronous=FULL',
    ...Object.entries(config).map(([key, value]) => `--dynamic-config-value=${key}=${JSON.stringify(value)}`),
    ...(searchAttributes ? ATTRIBUTES : []).map(([name, type]) => `--search-attribute=${name}=${type}`),
  ];
}
