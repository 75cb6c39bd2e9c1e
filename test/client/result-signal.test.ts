import { getEventListeners } from 'node:events';
import { agent, call, nextApproval, tool, useRig } from '../support/runs';

const rig = useRig();

test("a wait for a result leaves no listener on the caller's signal, which still ends it", async () => {
  const { run } = await rig.start(agent([call('gate')], { tools: [tool('gate', { needsApproval: true })] }));
  const stop = new AbortController();
  const result = run.result({ signal: stop.signal });
  await nextApproval(run);
  expect(getEventListeners(stop.signal, 'abort')).toEqual([]);
  stop.abort(new Error('Enough.'));
  await expect(result).rejects.toThrow('Enough.');
});
