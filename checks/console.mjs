// Drives the console in headless Chromium, against `perdure serve --worker`. The models are scripted.
// Needs `chromium` on PATH and a build. `node checks/console.mjs FOLDER` also saves screenshots there.
import { join } from 'node:path';
import { accessChecks } from './console/access.mjs';
import { agentChecks } from './console/agents.mjs';
import { inboxChecks } from './console/inbox.mjs';
import { longRunChecks } from './console/long-run.mjs';
import { runChecks } from './console/run.mjs';
import { listChecks } from './console/runs.mjs';
import { safetyChecks } from './console/safety.mjs';
import { startStage } from './console/stage.mjs';

const [folder] = process.argv.slice(2);
const stage = await startStage();
const counts = { passed: 0, failed: 0 };
try {
  // In this order: later checks look at the runs of earlier ones, and the last at the traffic of all.
  for (const group of [listChecks, runChecks, inboxChecks, agentChecks, longRunChecks, accessChecks, safetyChecks]) {
    for (const [name, body] of Object.entries(group(stage))) {
      const fault = await body().then(
        () => undefined,
        (error) => error.stack,
      );
      counts[fault ? 'failed' : 'passed']++;
      console.log(fault ? `FAIL ${name}\n${fault.slice(0, 1500)}` : `ok   ${name}`);
      if (folder) await stage.page.screenshot({ path: join(folder, `${counts.passed + counts.failed}.png`) });
    }
  }
} finally {
  await stage.stop();
}
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exit(counts.failed ? 1 : 0);
