import { execFile } from 'node:child_process';
import { clip } from '../../../contracts/rules/text';
import { ToolError } from '../../tool-error';
import { type Cell, type QueryLimits, RESULT_BYTES, tooLarge, tooSlow } from './engine';

// libsql holds its thread until a query ends, and no other thread can stop it, so each query gets a process to kill.
// The query runs on a second thread there, which leaves the first free to notice that the parent has died.
const QUERY = String.raw`
const { parentPort, workerData } = require('node:worker_threads');
const { driver, uri, sql, values } = JSON.parse(workerData);
const cell = (value) =>
  typeof value === 'bigint' ? (Number.isSafeInteger(Number(value)) ? Number(value) : String(value))
  : value === Infinity || value === -Infinity ? String(value)
  : value && typeof value === 'object' ? '\\x' + Buffer.from(value).toString('hex')
  : value;
try {
  const database = new (require(driver))(uri);
  database.exec('PRAGMA busy_timeout = 2000');
  const rows = database.prepare(sql).safeIntegers().raw().all(values);
  parentPort.postMessage(JSON.stringify({ rows: rows.map((row) => row.map(cell)) }));
} catch (error) {
  parentPort.postMessage(JSON.stringify({ error: error.message }));
}`;

const WATCH = `
process.stdin.on('end', () => process.kill(process.pid, 'SIGKILL'));
require('node:readline').createInterface({ input: process.stdin }).once('line', (workerData) =>
  new (require('node:worker_threads').Worker)(${JSON.stringify(QUERY)}, { eval: true, workerData })
    .on('message', (reply) => process.stdout.write(reply, () => process.exit())));`;

/** Locked by a writer, or being replaced. */
const PASSING_FAILURE = /locked|busy|unable to open|disk i\/o/i;

/** Runs one query on the database at `uri`, without blocking this process. */
export function querySqlite(
  request: { uri: string; sql: string; values: string[] },
  { timeoutMs, signal }: QueryLimits,
): Promise<Cell[][]> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const options = { env: {}, timeout: timeoutMs, killSignal: 'SIGKILL', maxBuffer: RESULT_BYTES, signal } as const;
    const child = execFile(process.execPath, ['-e', WATCH], options, (failure, stdout, stderr) => {
      if (signal?.aborted) return reject(signal.reason);
      if (failure?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return reject(tooLarge());
      if (failure?.killed) return reject(tooSlow(timeoutMs));
      if (failure) return reject(new Error(`SQLite crashed (${failure.signal ?? failure.code}). ${clip(stderr, 300)}`));
      const { rows, error = '' } = JSON.parse(stdout) as { rows?: Cell[][]; error?: string };
      if (rows) resolve(rows);
      else reject(new ToolError(`SQLite: ${error}`, { retryable: PASSING_FAILURE.test(error) }));
    });
    // A process that died unread is reported above.
    child.stdin?.on('error', () => {});
    child.stdin?.write(`${JSON.stringify({ ...request, driver: require.resolve('libsql') })}\n`);
  });
}
