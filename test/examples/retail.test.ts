// On a shop of one order, made up here. The published tasks are replayed by examples/retail/replay.ts.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { callTool } from 'perdure';
import { checkArguments } from 'perdure/testing';
import { findTemporalCli } from 'perdure/worker';
import { retailTools } from '../../examples/retail/agent';
import { differences } from '../../examples/retail/replay/judge';
import { Store } from '../../examples/retail/store';
import { startMockApi } from '../support/mock-api';

const root = join(__dirname, '../..');
const folder = mkdtempSync(join(tmpdir(), 'perdure-retail-test-'));
const variant = (item_id, price) => ({ [item_id]: { item_id, price, available: true, options: {} } });
const tables = {
  products: {
    mug: { product_id: 'mug', variants: { ...variant('s', 10), ...variant('m', 12.5), ...variant('l', 99) } },
  },
  users: { u: { user_id: 'u', payment_methods: { gift: { id: 'gift', source: 'gift_card', balance: 5 } } } },
  orders: {
    '#1': {
      order_id: '#1',
      user_id: 'u',
      status: 'pending',
      items: [{ item_id: 's', product_id: 'mug', price: 10 }],
      payment_history: [{ transaction_type: 'payment', amount: 10, payment_method_id: 'gift' }],
    },
  },
};
const cancel = { name: 'cancel_pending_order', input: { order_id: '#1', reason: 'ordered by mistake' } };
const store = new Store(join(folder, 'shops.db'), tables);
const tools = retailTools(store);
afterAll(() => {
  store.close();
  rmSync(folder, { recursive: true });
});

test('every tool answers malformed arguments with a usable error', async () => {
  for (const tool of tools) expect((await checkArguments(tool)).length).toBeGreaterThan(2);
});

test('money moves with an action, in its own shop, and not when the policy refuses', async () => {
  const act = (shop, { name, input }) =>
    callTool(
      tools.find((tool) => tool.name === name),
      input,
      { context: { shop } },
    );
  const swap = (to) => ({
    name: 'modify_pending_order_items',
    input: { order_id: '#1', item_ids: ['s'], new_item_ids: [to], payment_method_id: 'gift' },
  });
  expect((await act('a', swap('l'))).error.last_error).toBe('gift holds 5, and 89 is due.');
  expect(store.final('a')).toEqual({ changed: {}, actions: [] });
  await act('a', swap('m'));
  expect((await act('a', cancel)).error.last_error).toContain('is pending (items modified)');
  await act('b', cancel);
  expect(['a', 'b'].map((shop) => store.final(shop).changed['users/u'].payment_methods.gift.balance)).toEqual([
    2.5, 15,
  ]);
});

test('the replay sees each kind of difference', () => {
  const clean = { status: 'completed', changed: { a: 1 }, actions: ['pay'], steps: [{ outcome: 'paid' }] };
  const uncaught = { expects: { error: 'UNKNOWN_TOOL' }, outcome: 'ran' };
  const changes = [
    {},
    { status: 'failed' },
    { changed: { a: 2 } },
    { actions: ['pay', 'pay'] },
    { steps: [{ outcome: { error: 'OUTCOME_UNKNOWN' } }] },
    { steps: [uncaught, ...clean.steps] },
  ];
  expect(changes.map((change) => differences(clean, { ...clean, ...change }).length)).toEqual([0, 1, 1, 1, 1, 1]);
});

test.each([
  ['ordered by mistake', 0, 'matches'],
  ['no longer needed', 1, 'differs from'],
])('solve.ts asks the Messages API, here a mock that cancels as %s', async (reason, code, verdict) => {
  const task = {
    id: '0',
    user_scenario: { instructions: { reason_for_call: 'You want no mug.' } },
    evaluation_criteria: { actions: [{ name: cancel.name, arguments: cancel.input }] },
  };
  writeFileSync(join(folder, 'tasks.json'), JSON.stringify([task]));
  writeFileSync(join(folder, 'db.json'), JSON.stringify(tables));
  writeFileSync(join(folder, 'policy.md'), 'Be fair.');
  const api = await startMockApi();
  const log = api.script('m', [{ calls: [{ ...cancel, input: { ...cancel.input, reason } }] }, { text: 'Cancelled.' }]);
  const args = [
    join(root, 'node_modules/jiti/lib/jiti-cli.mjs'),
    'examples/retail/solve.ts',
    folder,
    '0',
    '--model',
    'm',
  ];
  const env = { ...api.env, PERDURE_NO_DOWNLOAD: '1', TEMPORAL_CLI: await findTemporalCli({ download: false }) };
  const ended = await new Promise((resolve) =>
    execFile(process.execPath, args, { cwd: root, env, timeout: 110_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    ),
  ).finally(api.close);

  const stdout = expect.stringMatching(
    new RegExp(`Approving cancel_pending_order.*completed.*database ${verdict}`, 's'),
  );
  expect(ended).toEqual({ code, stdout, stderr: '' });
  expect(log.faults).toEqual([]);
  expect(log.requests[1]).toMatchObject({
    instructions: 'Be fair.',
    said: [expect.stringContaining('You want no mug.')],
    results: [{ json: { status: 'cancelled' } }],
  });
});
