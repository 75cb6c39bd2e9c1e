// A tool returns 50 MB, which the model then pages through and searches.
import assert from 'node:assert/strict';
import { call, memoryOf, senderOf, withFleet } from './support.mjs';

const BYTES = 50_000_000;
const NEEDLE_AT = 49_000_000;
const PAGES = 20;

export async function result() {
  const stages = [];
  function model(request) {
    const { turn, results, at } = request;
    stages[turn] = { at, peak: memoryOf(senderOf(request)).peak };
    if (!turn) return call('dump', { bytes: BYTES, needleAt: NEEDLE_AT });
    const { result_id, total_bytes } = results[0].json;
    const last = results.at(-1).json;
    assert.equal(total_bytes, BYTES);
    if (turn > 1 && turn <= PAGES + 1) assert.equal(last.next_offset, (turn - 1) * 20_000);
    if (turn <= PAGES) return call('read_result', { result_id, offset: last.next_offset });
    if (turn === PAGES + 1) return call('read_result', { result_id, search: 'needle' });
    return { text: String(last.matches.map(({ offset }) => offset)) };
  }

  await withFleet({ model }, async (fleet) => {
    await fleet.addWorker().ready;
    const { text, reason } = await (await fleet.client.start('result', { task: 'Find the needle.' })).result();
    assert.equal(text, String(NEEDLE_AT), reason);
  });
  const row = (from, to) => ({ ms: stages[to].at - stages[from].at, 'peak MB so far': stages[to].peak });
  console.table({
    before: row(0, 0),
    store: row(0, 1),
    [`${PAGES} pages`]: row(1, PAGES + 1),
    search: row(PAGES + 1, PAGES + 2),
  });
  const { peak } = stages.at(-1);
  return { [`worker under 400 MB (peak ${peak})`]: peak < 400 };
}
