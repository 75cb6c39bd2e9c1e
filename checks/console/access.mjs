// Signing in, the keyboard, a phone, the dark theme and a lost connection.
import assert from 'node:assert/strict';
import { DESKTOP, eventually, resultOf, shows, waitOf } from './stage.mjs';

export function accessChecks({ page, link, visit, thread, button, start }) {
  const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
  async function tabTo(locator) {
    await locator.waitFor();
    for (let presses = 0; !(await hasFocus(locator)); presses++) {
      assert(presses < 40, `Tab does not reach ${locator}.`);
      await page.keyboard.press('Tab');
    }
    assert.notEqual(await locator.evaluate((element) => getComputedStyle(element).outlineStyle), 'none');
  }
  const press = async (locator) => {
    await tabTo(locator);
    await page.keyboard.press('Enter');
  };
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);

  return {
    async 'without a good token it asks for one, and then opens the shared address'() {
      await visit('runs/parcel');
      await button('Sign out').click();
      await page.getByLabel('Token', { exact: true }).fill('not-the-token');
      await button('Sign in').click();
      await shows(page.getByRole('alert'), /did not accept/);
      await page.getByLabel('Token', { exact: true }).fill(link.split('#token=')[1]);
      await button('Sign in').click();
      await shows(thread, /Investigate order 1042/);
    },

    async 'a keyboard alone opens a run, a call and a dialog, and approves'() {
      const run = await start('keyed', 'Refund order 1042.');
      await waitOf(run);
      await visit('runs');
      await page.reload();
      await press(page.getByRole('link', { name: /^Inbox/ }));
      await press(page.getByRole('link', { name: 'keyed' }));
      await press(button('Cancel'));
      await page.getByRole('dialog').waitFor();
      await page.keyboard.press('Escape');
      await eventually(async () => assert(await hasFocus(button('Cancel'))));
      await press(thread.getByRole('button', { name: /^refund/ }));
      await shows(thread, /"cents": 12900/);
      await press(button('Approve'));
      assert.equal((await resultOf(run)).status, 'completed');
    },

    async 'the theme follows the system, and a choice outlives a reload'() {
      assert.equal(await isDark(), false);
      await page.emulateMedia({ colorScheme: 'dark' });
      assert.equal(await isDark(), true);
      await button('Theme').click();
      await page.reload();
      await button('Theme').waitFor();
      assert.equal(await isDark(), false);
      await button('Theme').click();
      assert.equal(await isDark(), true);
    },

    async 'no page is wider than a phone, and the figures have a pane of their own'() {
      await waitOf(await start('pocket', 'Refund order 1042.'));
      await page.setViewportSize({ width: 360, height: 720 });
      const pages = { runs: /pocket/, inbox: /Allow refund/, 'agents/desk': /1 retry/, 'runs/parcel': /Desk lamp/ };
      for (const [path, content] of Object.entries(pages)) {
        await visit(path);
        await shows(page.locator('main'), content);
        const overflows = await page
          .locator('html, main, .thread, .navigation')
          .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName));
        assert.deepEqual(overflows, [], path);
      }
      await button('Cost and timeline').click();
      await page.getByRole('region', { name: 'Timeline' }).waitFor();
      assert.equal(await thread.isVisible(), false);
    },

    async 'offline, it says so, keeps what was typed, and catches up afterwards'() {
      await page.setViewportSize(DESKTOP);
      await visit('runs/chosen');
      await shows(thread, /Completed/);
      await page.context().setOffline(true);
      await page.getByLabel('Your message').fill('Still there?');
      await button('Send').click();
      await shows(page.locator('body'), /Offline\./, /Choose for me/);
      await shows(page.locator('.composer'), /cannot be reached/);
      await page.context().setOffline(false);
      await page.getByText('Offline.').waitFor({ state: 'detached' });
      await button('Send').click();
      await shows(thread, /Read: Still there\?/);
    },
  };
}
