// Workers that users' own code brings down.
import { calls, codes, done } from '../support/runs';
import { until } from '../support/until';
import { held, use, useStage } from './stage';

jest.setTimeout(300_000);

const stage = useStage();

test('a check that ends its process costs that call and three workers, and the other calls go on', async () => {
  const part = await stage.play('plain', 'poison', [
    calls(use('fatal', 'poison'), use('fatal', 'fine'), use('work', 'a')),
    done,
  ]);
  const result = part.run.result();
  let deaths = 0;
  for (; (await Promise.race([stage.fleet.addWorker().exited, result])) === 9; deaths++) expect(deaths).toBeLessThan(3);
  expect([(await result).status, codes(part.read())]).toEqual(['completed', ['EXECUTION_FAILED', 'ok', 'ok']]);
  await Promise.all([...stage.fleet.workers.values()].map((worker) => worker.kill()));
});

test("an uncaught exception lets another run's call finish before the worker exits", async () => {
  const answer = held('paid');
  const worker = stage.fleet.addWorker();
  const payer = await stage.play('plain', 'payer', [use('send', 'a'), done], { 'send a': [answer] });
  await payer.reaches('send a');
  await stage.play('plain', 'careless', [use('stray', 'a'), done]);
  await until(() => worker.log().includes('nobody catches this'));
  answer.release();
  expect(await worker.exited).toBe(1);
  expect(worker.log()).toMatch(/"stack":"[^"]*config\.mjs/);
  stage.fleet.addWorker();
  await payer.run.result();
  expect(payer.read()).toEqual(['paid']);
});
