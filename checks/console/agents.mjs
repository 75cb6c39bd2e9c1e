// The page of an agent.
import assert from 'node:assert/strict';
import { shows } from './stage.mjs';

export function agentChecks({ page, visit, thread, button }) {
  const region = (name) => page.getByRole('region', { name, exact: true });

  return {
    async 'an agent shows its instructions, tools, schemas, policies and failure figures'() {
      await visit('agents');
      await shows(region('Instructions'), /desk/, /scripted/, /Help with orders\./);
      await region('Tools')
        .getByRole('button', { name: /^refund .*approval runs once/ })
        .click();
      await shows(region('Tools'), /Effect\s+once/, /"cents": \{\s+"type": "integer"/);
      const figures = (tool) => region('How calls went').getByRole('row', { name: new RegExp(`^${tool}`) });
      await shows(figures('find_order'), /1 invalid, most often order/);
      await shows(figures('track_parcel'), /1 call · 1 retry/);
      assert((await figures('send_voucher').locator('i.bad').boundingBox()).width > 0);
    },

    async 'the chat box starts a run, takes an approval and a follow-up, and survives a reload'() {
      await page.getByLabel('Your message').fill('Refund my lamp.');
      await button('Send').click();
      await button('Approve', thread).click();
      await shows(thread, /Read: \{"order":"1042","cents":12900\}/, /Completed/);
      await page.getByLabel('Your message').fill('Thank you.');
      await button('Send').click();
      await shows(thread, /Read: Thank you\./);
      await page.reload();
      await shows(thread, /Refund my lamp\..*Read: Thank you\./s);
    },
  };
}
