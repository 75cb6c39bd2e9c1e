import { Context } from '@temporalio/activity';
import { held } from '../crashes/stage';
import { agent, call, codes, done, noise, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const intercepted = (execute) => ({ tuning: { interceptors: { activity: [() => ({ inbound: { execute } })] } } });

test('a fork whose source compacts between two pages loads one whole conversation', async () => {
  const [tooLong, secondPage] = [held({ stop: 'full' }), held()];
  const large = (n) => ({ ...call('work', { n }), text: noise(n, 900_000) });
  const made = agent([large(1), large(2), tooLong, { text: 'A summary.' }, done, done], { tools: [tool('work')] });
  let isHeld = false;
  const worker = intercepted(async (input, next) => {
    if (input.args[0].stamp && !isHeld) {
      isHeld = true;
      await secondPage();
    }
    return next(input);
  });
  const { run } = await rig.start(made, { worker });
  await until(() => made.model.requests.length === 3);
  const fork = await run.fork({ turn: 2 });
  await until(() => isHeld);
  tooLong.release();
  await run.result();
  secondPage.release();
  await fork.result();
  expect(await fork.transcript()).toEqual(await run.transcript());
});

test.each([
  ['is empty', async function* () {}],
  ['fails', () => Promise.reject(new Error('The visibility store is down.'))],
])('a follow-up finds its run when the list of workflows %s', async (_, list) => {
  const pay = tool('pay', { effect: 'once', key: () => 'k' });
  const made = agent([call('pay'), done, call('pay'), done], { tools: [pay], rollover: { events: 1 } });
  const worker = intercepted((input, next) => {
    Context.current().client.workflow.list = () => ({
      async *[Symbol.asyncIterator]() {
        yield* await list();
      },
    });
    return next(input);
  });
  const { run, finish } = await rig.start(made, { worker });
  await run.result();
  await run.send('Again.');
  await finish();
  expect([codes(made.read()), pay.ran.length]).toEqual([['ok', 'ok'], 1]);
});
