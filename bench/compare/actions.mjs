// Counts the actions that Temporal Cloud would bill, by the server's own `action` metric.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findTemporalCli, startServer } from 'perdure/worker';
import { freePort } from '../../dist/worker/server/ports.js';

/** The server reports once a second. */
const REPORT_MS = 1500;

/** The embedded server, started through a script that fixes the port of its metrics. It needs a POSIX shell. */
export async function startCountingServer(options) {
  const [cli, port, script] = [await findTemporalCli(), await freePort(), join(options.dir, 'temporal-with-metrics')];
  const lines = [
    '#!/bin/sh',
    `[ "$1" = server ] && set -- "$@" --metrics-port=${port}`,
    `exec '${cli.replaceAll("'", "'\\''")}' "$@"`,
  ];
  writeFileSync(script, lines.join('\n'), { mode: 0o755 });
  process.env.TEMPORAL_CLI = script;
  const server = await startServer(options).finally(() => {
    process.env.TEMPORAL_CLI = cli;
  });
  return {
    ...server,
    /** All so far. */
    async actions() {
      await sleep(REPORT_MS);
      const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
      const counts = [...metrics.matchAll(/^action\{.*namespace="default".*\} (\S+)$/gm)];
      return counts.reduce((sum, [, count]) => sum + Number(count), 0);
    },
  };
}

export async function actionsDuring({ server }, work) {
  const before = await server.actions();
  await work();
  const after = await server.actions();
  // Starting a run is an action, so a metric that has been renamed cannot pass for a saving.
  if (!after) throw new Error('The server reports no `action` metric.');
  return after - before;
}
