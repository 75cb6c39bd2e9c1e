// Text stays text, and the page talks to its own server alone.
import assert from 'node:assert/strict';
import { HOSTILE } from './hostile.mjs';
import { eventually, shows } from './stage.mjs';

export function safetyChecks({ page, seen, url, visit, thread, button, start }) {
  const main = page.locator('main');
  async function assertInert(...patterns) {
    await shows(main, /<img src=.*<script>.*<b>bold<\/b>/s, ...patterns);
    assert.equal(await main.locator('img, script, b, iframe').count(), 0);
    assert.notEqual(await page.title(), 'ran');
  }

  return {
    async 'HTML and images in a task, a reply, arguments, a result and a question stay text'() {
      await start('hostile', `Hostile ${HOSTILE}`);
      await visit('inbox');
      await assertInert(/\\u202e/);
      await visit('runs/hostile');
      await button('Approve', thread).click();
      await thread.getByRole('button', { name: /^echo/ }).click();
      await assertInert(/Result · 1 attempt\s+<img/, /\[image: remote\]/, /Your answer|Question/);
      const links = await thread.locator('.markdown a').evaluateAll((all) => all.map(({ href }) => href));
      assert.deepEqual(links, ['https://pictures.invalid/a.png', 'https://docs.invalid/page']);
      await visit('runs');
      await shows(main, /Hostile <img src=/);
      assert.equal(await main.locator('img').count(), 0);
    },

    async 'in all of this, the page asked only its server, broke no content policy and threw nothing'() {
      const isOwn = (asked) => asked.startsWith(url) && /^\/(app\.(js|css)|api\/.+)?$/.test(new URL(asked).pathname);
      assert(seen.requests.length > 0);
      assert.deepEqual(
        seen.requests.filter((asked) => !isOwn(asked)),
        [],
      );
      assert.deepEqual(seen.errors, []);
      assert.deepEqual(seen.violations, []);
      // The policy is in force, and a breach would have been seen.
      await page.evaluate(() => document.body.setAttribute('style', 'color: red'));
      await eventually(() => assert.deepEqual(seen.violations, ['style-src-attr']));
    },
  };
}
