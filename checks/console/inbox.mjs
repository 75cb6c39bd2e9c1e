// Each kind of thing that needs a person.
import assert from 'node:assert/strict';
import { resultOf, shows } from './stage.mjs';

export function inboxChecks({ page, client, visit, thread, button, start }) {
  const card = (kind, id) => page.getByRole('article', { name: `${kind} in ${id}`, exact: true });
  const lastWords = async (id) => (await resultOf(client.get(id))).text;

  return {
    async 'the inbox lists every kind, and the navigation counts them'() {
      await Promise.all([
        start('edited', 'Refund order 1042.'),
        start('denied', 'Refund order 1042.'),
        start('chosen', 'Choose for me.'),
        start('asked', 'Ask me.'),
        start('spent', 'Find order 1042.', { limits: { turns: 1 } }),
        start('unknown', 'Voucher for order 1042.'),
      ]);
      await visit('inbox');
      await shows(page.getByRole('link', { name: /^Inbox/ }), /6/);
      await shows(card('Approval', 'edited'), /Allow refund\?/, /cents\s+12900/);
    },

    async 'edited arguments are checked, and then used'() {
      const approval = card('Approval', 'edited');
      await button('Edit arguments', approval).click();
      const approveWith = async (text) => {
        await approval.getByLabel('Arguments').fill(text);
        await button('Approve', approval).click();
      };
      await approveWith('{"order":');
      await shows(approval.getByRole('alert'), /must be JSON/);
      await approveWith('{"order":"1042","cents":"some"}');
      await shows(approval.getByRole('alert'), /cents/);
      await approveWith('{"order":"1042","cents":5000}');
      assert.equal(await lastWords('edited'), 'Read: {"order":"1042","cents":5000}');
    },

    async 'a denial carries its reason to the model'() {
      await button('Deny', card('Approval', 'denied')).click();
      await page.getByLabel('Reason').fill('Too late.');
      // The second click of a double click decides nothing: it may have been meant for a card that has just gone.
      const isSubmitted = await button('Deny the call').evaluate((target) =>
        target.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, detail: 2 })),
      );
      assert.equal(isSubmitted, false);
      await button('Deny the call').click();
      assert.match(await lastWords('denied'), /DENIED.*Too late\./);
    },

    async 'a question takes a choice, or free text'() {
      await button('Voucher', card('Question', 'chosen')).click();
      await card('Question', 'asked').getByLabel('Your answer').fill('The office');
      await button('Answer').click();
      assert.equal(await lastWords('chosen'), 'Read: {"answer":"Voucher"}');
      assert.equal(await lastWords('asked'), 'Read: {"answer":"The office"}');
    },

    async 'a spent budget is raised, and an unknown outcome settled'() {
      await card('Spent budget', 'spent').getByLabel('Turns in all').fill('3');
      await button('Raise and continue').click();
      await card('Spent budget', 'spent').waitFor({ state: 'detached' });
      assert.equal((await resultOf(client.get('spent'))).status, 'completed');
      await shows(card('Unknown outcome', 'unknown'), /Did send_voucher take effect\?/);
      await button('It did not').click();
      await shows(page.locator('main'), /Nothing needs you/);
      assert.deepEqual(await client.get('unknown').unknownOutcomes(), []);
    },

    async 'the run records who decided what'() {
      await visit('runs/unknown');
      await shows(thread, /send_voucher was settled as not applied by operator/);
      await visit('runs/edited');
      await thread.getByRole('button', { name: /^refund/ }).click();
      await shows(thread, /approved by operator, with edited arguments/, /Edited arguments.*"cents": 5000/s);
    },
  };
}
