// The list of runs.
import assert from 'node:assert/strict';
import { eventually, resultOf, shows, waitOf } from './stage.mjs';

const OUTAGE = { status: 503, json: { error: { code: 'UNAVAILABLE', message: 'Temporal does not answer.' } } };

export function listChecks({ page, client, link, url, visit, button, start }) {
  const main = page.locator('main');
  const row = (id) => page.getByRole('row').filter({ has: page.getByLabel(`Select ${id}`, { exact: true }) });
  const lists = (...ids) =>
    eventually(async () => assert.deepEqual((await page.locator('.run-id').allInnerTexts()).sort(), ids));
  const order = async (verb, ...ids) => {
    for (const id of ids) await row(id).getByRole('checkbox').check();
    await button(verb).click();
    await button(`${verb} ${ids.length} runs`).click();
  };

  return {
    async 'the printed link signs in, leaves no token in the address, and shows empty pages'() {
      await page.goto(link);
      await shows(main, /No runs yet/);
      assert.equal(page.url(), `${url}/#/runs`);
      await visit('inbox');
      await shows(main, /Nothing needs you/);
      await visit('runs/missing');
      await shows(main, /Not found/, /There is no such run/);
    },

    async 'a row gives the cost, and what the run waits on or is failing at'() {
      const [done, waiting] = await Promise.all([
        start('done', 'Find order 1042.', { labels: { shop: 'north' } }),
        start('waiting', 'Refund order 1042.', { labels: { shop: 'south' } }),
        start('failing', 'Stock of lamps?', { labels: { shop: 'north' } }),
        client.start('policy', { id: 'terms', task: 'Hello.' }),
      ]);
      await Promise.all([resultOf(done), waitOf(waiting)]);
      await visit('runs');
      await shows(row('done'), /Find order 1042/, /Completed/, /3\.2K/, /\$0\.0120/);
      await shows(row('waiting'), /Waiting/, /Approval of refund/);
      await shows(row('failing'), /check_stock, attempt 2/, /The warehouse answered 502/);
    },

    async 'filters by label, status and agent combine, and survive a reload'() {
      await page.getByLabel('Label', { exact: true }).fill('shop=north');
      await page.keyboard.press('Enter');
      await lists('done', 'failing');
      await page.getByRole('link', { name: 'Completed' }).click();
      await lists('done');
      await page.reload();
      await lists('done');
      await page.getByLabel('Remove the filter shop=north').click();
      await lists('done', 'terms');
      await page.getByLabel('Agent', { exact: true }).selectOption('policy');
      await lists('terms');
      await page.getByRole('link', { name: 'Failed' }).click();
      await shows(main, /No run matches/);
      await page.getByRole('link', { name: 'Clear the filters' }).click();
      await lists('done', 'failing', 'terms', 'waiting');
    },

    async 'a long list has pages, and an outage leaves what was read on show'() {
      const firstPage = '**/api/runs?limit=50';
      await page.route(firstPage, (route) => route.continue({ url: `${url}/api/runs?limit=3` }));
      await page.reload();
      await shows(main, /3 runs on this page/);
      await page.getByRole('link', { name: 'Next page' }).click();
      await shows(main, /1 run on this page/);
      await page.unroute(firstPage);
      await page.getByRole('link', { name: 'First page' }).click();
      await shows(main, /4 runs on this page/);
      await page.route(firstPage, (route) => route.fulfill(OUTAGE));
      await shows(main, /Temporal does not answer/, /Find order 1042/);
      await page.unroute(firstPage);
    },

    async 'cancelling several reaches those and no other'() {
      const spared = await start('spared', 'Bank transfer.');
      await waitOf(spared);
      await order('Cancel', 'failing', 'waiting');
      for (const id of ['failing', 'waiting']) await shows(row(id), /Cancelled/);
      assert.equal((await spared.describe()).status, 'waiting');
    },

    async 'replanning several goes on past one that is refused, and names it'() {
      const limited = await start('limited', 'Find order 1042.', { limits: { turns: 1 } });
      const { execution } = await resultOf(limited).then(() => limited.describe());
      await page.route('**/api/runs/spared/replan', (route) => route.fulfill(OUTAGE), { times: 1 });
      await order('Replan', 'spared', 'limited');
      await shows(page.getByRole('dialog'), /failed for 1 of 2 runs/, /spared: Temporal does not answer/);
      await eventually(async () => assert.notEqual((await limited.describe()).execution, execution));
      await button('Replan 1 run').click();
      await shows(page.getByRole('status'), /Replanning 1 run/);
    },
  };
}
