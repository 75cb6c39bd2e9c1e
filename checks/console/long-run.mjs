// What needs events that no quick run gives. They are made up here, and stand in for those of a real run.
import assert from 'node:assert/strict';
import { eventually, shows } from './stage.mjs';

const TURNS = 5000;
const MOST_ELEMENTS = 3000;

const reply = (turn, text) => ({ type: 'reply', turn, model: 'made up', text, tokens: { input: turn, output: 9 } });
const call = (turn, id, tool) => ({ type: 'call', turn, call: id, tool, input: '{"order":"1042"}' });
const outcome = (made) => ({ ...made, type: 'outcome', text: 'Found.', attempts: 1, ms: 4 });
const END = { type: 'end', status: 'completed' };

export function longRunChecks({ page, visit, thread, button }) {
  /** Each connection gets at most `each` events after its cursor, and is then closed. Gives the cursors. */
  async function standIn(id, records, each = records.length) {
    const frames = records.map((record, index) => {
      const event = { ...record, seq: index + 1, at: 1e12 + index * 10, cursor: String(index + 1) };
      return `id: ${event.cursor}\ndata: ${JSON.stringify(event)}\n\n`;
    });
    const cursors = [];
    await page.route(`**/api/runs/${id}/events`, (route) => {
      const after = Number(route.request().headers()['last-event-id'] ?? 0);
      cursors.push(after);
      return route.fulfill({ contentType: 'text/event-stream', body: frames.slice(after, after + each).join('') });
    });
    await visit(`runs/${id}`);
    return cursors;
  }
  const turn = (number) => thread.getByRole('article', { name: `Turn ${number}`, exact: true });
  const showsTurn = async (number) => {
    await turn(number).waitFor();
    const elements = await page.evaluate(() => document.querySelectorAll('*').length);
    assert(elements < MOST_ELEMENTS, `The page has ${elements} elements.`);
  };
  const isInView = (number) =>
    eventually(async () => {
      const [{ y }, box] = await Promise.all([turn(number).boundingBox(), thread.boundingBox()]);
      assert(y >= box.y && y < box.y + box.height, `Turn ${number} is at ${y}.`);
    });

  return {
    async 'a run of 5,000 turns keeps the page small, and any turn is in reach'() {
      const records = Array.from({ length: TURNS }, (_, index) => {
        const made = call(index + 1, `call_${index}`, 'find_order');
        return [reply(index + 1, `Step **${index + 1}**.`), made, outcome(made)];
      });
      await standIn('done', [...records.flat(), END]);
      await showsTurn(TURNS);
      await isInView(TURNS);
      await thread.getByRole('button', { name: /^Show earlier/ }).click();
      await showsTurn(TURNS - 90);
      await isInView(TURNS - 58);
      await visit('runs/done?turn=2500');
      await showsTurn(2500);
      await isInView(2500);
      await page.getByRole('link', { name: /^Turns 1 to 125:/ }).click();
      await showsTurn(1);
      await button('Go to the latest').click();
      await isInView(TURNS);
    },

    async 'a broken stream resumes from its cursor, and repeats nothing'() {
      const made = call(1, 'first', 'track_parcel');
      const cursors = await standIn('terms', [reply(1, 'Once.'), made, outcome(made), reply(2, 'Twice.'), END], 2);
      await shows(thread, /Completed/);
      assert.deepEqual([...new Set(cursors)].slice(0, 3), [0, 2, 4]);
      assert.deepEqual((await thread.innerText()).match(/Once|track_parcel|Twice/g), ['Once', 'track_parcel', 'Twice']);
    },
  };
}
