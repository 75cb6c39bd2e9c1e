import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { median } from '../median.mjs';
import { perdure } from './contestants.mjs';
import { inRoot } from './stage.mjs';

/** Seconds from starting the process until the worker polls, and until `--help` has printed and exited. */
export async function startUp(stage, { rounds }) {
  const [ready, help] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const worker = await perdure(stage, `start-up-${round}`);
    ready.push(worker.readyMs / 1000);
    await worker.stop();

    const startedAt = performance.now();
    const printed = execFileSync(process.execPath, [inRoot('dist/cli/main.js'), '--help'], {
      encoding: 'utf8',
      env: {},
    });
    help.push((performance.now() - startedAt) / 1000);
    assert.match(printed, /Usage: perdure/);
  }
  return { workerSeconds: median(ready), helpSeconds: median(help) };
}
