// The page of one run.
import assert from 'node:assert/strict';
import { eventually, resultOf, shows } from './stage.mjs';

export function runChecks({ page, client, temporalUi, visit, thread, button, start, open }) {
  const turn = (number) => thread.getByRole('article', { name: `Turn ${number}`, exact: true }).first();
  const call = (number, tool) =>
    turn(number)
      .getByRole('button', { name: new RegExp(`^${tool}`) })
      .first();
  const figures = page.getByRole('complementary');
  const say = async (text) => {
    await page.getByLabel('Your message').fill(text);
    await page.keyboard.press('Enter');
  };

  return {
    async 'text, thinking and arguments show while the model writes, also after a reload'() {
      await start('live', 'Stream a reply.');
      await visit('runs/live');
      const draft = thread.getByRole('article', { name: 'The reply so far' });
      await shows(draft, /First half,/, /find_order \{"order":"10/);
      await page.reload();
      await shows(draft, /First half,/);
      await button('Thinking').click();
      await shows(draft, /Weighing it up/, /First half,/);
      assert.doesNotMatch(await thread.innerText(), /second half/);
      open('written');
      await shows(turn(1), /First half, \| second half\./);
      assert.equal((await thread.innerText()).match(/First half/g).length, 1);
    },

    async 'a call ends on the page before the rest of its turn, and a message steers the open run'() {
      await shows(call(1, 'find_order'), /\d m?s$/);
      await shows(call(1, 'weigh'), /Running/);
      await say('Use kilograms.');
      await shows(thread, /Use kilograms\.\s+The run reads this before its next turn/);
      open('weighed');
      await shows(thread, /Read: Use kilograms\./, /Completed/);
      assert.equal(await thread.getByRole('article', { name: 'Message' }).count(), 2);
    },

    async 'a message continues an ended run'() {
      await say('One more thing.');
      await shows(turn(3), /Read: One more thing\./);
      await eventually(async () => assert.equal(await page.getByLabel('Your message').inputValue(), ''));
    },

    async 'calls show their arguments, whole results, corrections and attempts'() {
      await resultOf(await start('parcel', 'Investigate order 1042.'));
      await visit('runs/parcel');
      await call(1, 'find_order').click();
      await shows(turn(1), /Validation failed/, /"order": "#1042"/, /order .*must be four digits/);
      await call(2, 'find_order').click();
      await shows(turn(2), /THE END/);
      await shows(call(2, 'track_parcel'), /2 attempts/);
      assert.equal(await turn(4).locator('.markdown strong').innerText(), 'lost');
      assert.deepEqual(await turn(4).getByRole('cell').allInnerTexts(), ['Desk lamp', '$129']);
    },

    async 'a sub-agent opens in place, and has a page of its own'() {
      await call(3, 'policy').click();
      const inner = thread.getByRole('region', { name: 'Sub-agent policy' });
      await shows(inner, /Find the terms\./, /find_order/, /Read: \{"item":"Desk lamp"/, /Completed/);
      await inner.getByRole('link', { name: /parcel\/3\.1/ }).click();
      await shows(page.getByRole('heading', { level: 1 }), /Find the terms/);
      await page.getByRole('link', { name: 'Part of parcel' }).click();
    },

    async 'the figures give tokens and cost by turn, a timeline and a link to Temporal'() {
      await figures.getByRole('link', { name: 'Turn 2: 2,100 tokens, $0.0075' }).click();
      await shows(thread.locator('.marked'), /^Turn 2/);
      await shows(figures, /Turns\s+4 of 100/);
      assert.deepEqual(await figures.locator('.timeline li > :first-child').allInnerTexts(), [
        ...['Turn 1', 'find_order', 'Turn 2', 'find_order', 'track_parcel', 'Turn 3', 'policy', 'Turn 4'],
      ]);
      const href = await page.getByRole('link', { name: 'Temporal', exact: true }).getAttribute('href');
      assert.equal(href, `${temporalUi}/namespaces/default/workflows/parcel`);
    },

    async 'a program shows its code, with its calls and their sub-agents under it'() {
      await resultOf(await start('coded', 'Program it.'));
      await visit('runs/coded');
      await shows(turn(1), /Arguments · code\s+await tools\.find_order.*;\nreturn tools\.policy/);
      const inner = thread.locator('.call .call .call-name');
      await eventually(async () => assert.deepEqual(await inner.allInnerTexts(), ['find_order', 'policy']));
      await call(1, 'policy').click();
      await shows(thread.getByRole('region', { name: 'Sub-agent policy' }), /Read: Hello from a program\./);
    },

    async 'a fork starts from a turn, and shows what it inherited'() {
      await resultOf(client.get('live'));
      await visit('runs/live');
      await button('Fork from turn 1').click();
      await page.getByRole('dialog').getByRole('textbox').fill('Use pounds.');
      await button('Start the fork').click();
      await shows(thread, /Stream a reply\..*weigh.*Forked here from live.*Read: Use pounds\..*Completed/s);
      assert.doesNotMatch(await thread.innerText(), /kilograms/);
      assert.deepEqual((await client.get(page.url().split('/').at(-1)).describe()).forkOf, ['live']);
    },

    async 'raising a limit continues the run, and a bad one is refused in the dialog'() {
      await visit('runs/limited');
      await shows(thread, /Limit reached/);
      await button('Limits').click();
      const dialog = page.getByRole('dialog');
      await dialog.getByLabel('Time').fill('soon');
      await button('Set limits').click();
      await shows(dialog.getByRole('alert'), /no duration/);
      await dialog.getByLabel('Time').fill('');
      await dialog.getByLabel('Turns').fill('7');
      await button('Set limits').click();
      await shows(thread, /Completed/);
      await shows(figures, /2 of 7/);
    },

    async 'an event can be delivered by hand, and a run cancelled'() {
      await visit('runs/spared');
      await thread.getByLabel('Value').fill('{"receipt":"r-9"}');
      await button('Deliver').click();
      await shows(thread, /await_bank got its event/, /Read: \{"receipt":"r-9"\}/);
      const run = await start('doomed', 'Bank transfer.');
      await visit('runs/doomed');
      await shows(thread, /Waits for an event/);
      await button('Cancel').click();
      await button('Cancel 1 run').click();
      assert.equal((await resultOf(run)).status, 'cancelled');
      await eventually(async () => assert.equal(await button('Deliver').count(), 0));
    },
  };
}
