// A worker process of the replay. Its model is scripted: it plays the calls that a run's task lists.
import { join } from 'node:path';
import { promisify } from 'node:util';
import { folderStore } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { createWorker } from 'perdure/worker';
import { retailAgent, retailTools } from '../agent';
import { readData } from '../data';
import { exitWith, storeIn } from '../workspace';
import { withFaults } from './faults';
import type { Step } from './scripts';

// It keeps no state, so any worker can play any turn. Its answer is what it read, for the driver to compare.
const model = scriptedModel(
  ({ messages: [task], turn, outcomes }) => {
    const step = (JSON.parse(task?.role === 'user' ? task.text : '') as Step[])[turn - 1];
    return step ? { calls: [step.call] } : { text: JSON.stringify(outcomes) };
  },
  { retry: { maximumAttempts: 20 } },
);

exitWith(async () => {
  const [folder = '', dir = '', address] = process.argv.slice(2);
  const { policy, tables } = readData(folder);
  const tools = retailTools(storeIn(dir, tables)).map((tool) => withFaults(tool, dir));
  const tell = promisify((message: object, sent: (error: Error | null) => void) => process.send?.(message, sent));
  const worker = await createWorker({
    address,
    agents: [retailAgent(model, policy, tools)],
    blobs: folderStore(join(dir, 'blobs')),
    shutdownGrace: 0,
    log: ({ level, message }) => level === 'error' && console.error(message),
    onApproval: tell,
  });
  process.once('disconnect', () => process.exit());
  await worker.run();
  return true;
});
