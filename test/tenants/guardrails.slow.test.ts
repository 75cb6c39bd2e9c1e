import { agentTool, ToolError } from 'perdure';
import { askTool } from 'perdure/tools';
import { z } from 'zod';
import {
  agent,
  call,
  calls,
  codes,
  collect,
  done,
  eventsOf,
  fail,
  nextApproval,
  nextWait,
  noise,
  storedText,
  tool,
  useRig,
} from '../support/runs';

const rig = useRig();
const CARD = '4242424242424242';
const hideCards = ({ text }) => ({ replace: text.replaceAll(CARD, '[card]') });
const noCards = (text) => (text.includes(CARD) ? { block: 'No cards.' } : undefined);

test('what a result guardrail replaces is in no history, blob or log', async () => {
  const blobs = new Map();
  const store = {
    put: async (key, data) => void blobs.set(key, Buffer.from(data)),
    get: async (key) => blobs.get(key),
  };
  const once = { effect: 'once', settle: 0 };
  const tools = [
    tool('json', { run: () => ({ card: CARD }) }),
    tool('large', { run: () => `${noise(1, 200_000)} ${CARD}` }),
    tool('declines', { run: () => fail(new ToolError(`Bad ${CARD}`, { details: { CARD } })) }),
    tool('lost', { ...once, run: () => fail(CARD), reconcile: () => ({ applied: true, result: CARD }) }),
    tool('broken', { output: z.object({ card: z.int() }), run: () => ({ card: CARD }) }),
  ];
  const served = agent([calls(...tools.map(({ name }) => call(name))), done], {
    tools,
    guardrails: { result: hideCards },
  });
  const { run, client, finish } = await rig.start(served, { worker: { blobs: store } });
  await finish();
  expect(served.read()).toMatchObject([
    { card: '[card]' },
    { truncated: true },
    { last_error: expect.stringContaining('Bad [card]') },
    '[card]',
    { error: 'OUTPUT_SCHEMA_VIOLATION' },
  ]);
  const everything = [await storedText(client, run.id), JSON.stringify(rig.log), ...blobs.values()].join();
  expect([everything.includes(' [card]'), everything.includes(CARD), blobs.size]).toEqual([true, false, 1]);
  expect((await eventsOf(run, 'guardrail')).map(({ tool }) => tool)).toEqual(['json', 'large', 'declines', 'lost']);
});

test('a result guardrail that throws withholds the result, and the call stays applied', async () => {
  const pay = tool('pay', { effect: 'once', key: () => 'k', run: () => CARD });
  const served = agent([call('pay'), call('pay'), done], {
    tools: [pay],
    guardrails: { result: ({ text }) => fail(text) },
  });
  await rig.run(served);
  expect([served.read(), pay.ran.length]).toMatchObject([
    [{ error: 'DENIED', effect: 'applied' }, { effect: 'applied' }],
    1,
  ]);
  expect(JSON.stringify([served.read(), rig.log])).not.toContain(CARD);
});

test("a caller's guardrails cover a sub-agent's calls, results and answer", async () => {
  const [pay, account] = [tool('pay'), tool('account', { run: () => CARD })];
  const helper = agent([calls(call('pay'), call('account')), { text: `It is ${CARD}.` }], {
    name: 'helper',
    tools: [pay, account],
  });
  const guardrails = { call: ({ tool }) => (tool === 'pay' ? { block: 'Closed.' } : undefined), result: hideCards };
  const top = agent([call('helper', { task: 'Look.' }), done], { tools: [agentTool(helper)], guardrails });
  const { run, client, finish } = await rig.start(top);
  await finish();
  expect([helper.read(), top.read(), pay.ran]).toMatchObject([
    [{ error: 'DENIED', reason: 'Closed.' }, '[card]'],
    ['It is [card].'],
    [],
  ]);
  const { events } = await client.temporal.workflow.getHandle(run.id).fetchHistory();
  const { result } = events.find(
    (event) => event.childWorkflowExecutionCompletedEventAttributes,
  ).childWorkflowExecutionCompletedEventAttributes;
  expect(Buffer.from(result.payloads[0].data).toString()).toMatch(/^(?!.*4242424242).*\[card\]/);
});

test('a call guardrail sees coerced and edited arguments, and one that throws stops the call', async () => {
  const pay = tool('pay', { needsApproval: ({ n }) => n === 1 });
  const guardrails = {
    call: ({ input }) => (input.n === 0 ? fail('Down.') : input.n === 9 ? { block: 'Too much.' } : undefined),
  };
  const served = agent([calls(call('pay', { n: '9' }), call('pay', { n: 0 }), call('pay', { n: 1 })), done], {
    tools: [pay],
    guardrails,
  });
  await rig.run(served, { waits: [{ approve: { n: 9 } }] });
  expect([codes(served.read()), pay.ran]).toEqual([['DENIED', 'EXECUTION_FAILED', 'DENIED'], []]);
});

test('a blocked message reaches neither router nor model, as a task, in a history, or as an answer', async () => {
  const router = { rank: jest.fn(async () => []) };
  const message = (text) => noCards(text) ?? { replace: text.replace('darn', '****') };
  const served = agent([call('ask_user', { question: 'Card?' }), done], {
    tools: [askTool()],
    routing: { router },
    guardrails: { message },
  });
  const history = [
    { role: 'user', text: CARD },
    { role: 'assistant', text: 'Hm.' },
  ];
  const { run, finish } = await rig.start(served, { task: `Use ${CARD}`, history });
  expect(await run.result()).toMatchObject({
    status: 'refused',
    reason: expect.stringContaining('No cards.'),
    text: '',
  });
  await run.send('The darn bill.');
  const { id } = await nextWait(run);
  await expect(run.answer(id, CARD)).rejects.toThrow('No cards.');
  await run.send(CARD);
  await run.answer(id, 'No darn card.');
  await finish();
  await run.send(CARD);
  expect((await run.result()).status).toBe('refused');
  const seen = JSON.stringify([served.model.requests, router.rank.mock.calls]);
  expect([seen.includes(CARD), seen.includes('The **** bill.'), served.read()]).toEqual([
    false,
    true,
    [{ answer: 'No **** card.' }],
  ]);
});

test('only an answer that has passed is shown, and a failed guardrail pays for no second reply', async () => {
  let isDown = true;
  const answer = (text) => noCards(text) ?? (isDown ? fail('Down.') : { replace: text.toUpperCase() });
  const served = agent([{ text: CARD }, { text: 'Fine.' }], { guardrails: { answer } });
  const { run, finish } = await rig.start(served);
  expect(await run.result()).toMatchObject({ status: 'failed', text: '' });
  isDown = false;
  await run.replan();
  expect(await finish()).toMatchObject({ status: 'completed', text: 'FINE.', turns: 2 });
  expect(JSON.stringify(await collect(run.events()))).toMatch(/^(?!.*(4242424242|Fine)).*FINE/);
  const stubborn = agent(() => ({ text: CARD }), { guardrails: { answer }, corrections: 1 });
  expect(await rig.run(stubborn)).toMatchObject({ status: 'refused', text: '', turns: 2 });
});

test('a worker that lacks a planned guardrail lets nothing through', async () => {
  const [gate, account] = [tool('gate', { needsApproval: true }), tool('account', { run: () => CARD })];
  const options = { tools: [gate, account], unavailableAfter: '1s' };
  const { run, deploy } = await rig.start(agent([call('gate')], { ...options, guardrails: { result: hideCards } }));
  const { id } = await nextApproval(run);
  const bare = agent([call('account'), done], options);
  await deploy(bare);
  await run.approve(id);
  await run.result();
  expect([codes(bare.read()), account.ran]).toEqual([['TOOL_UNAVAILABLE', 'TOOL_UNAVAILABLE'], []]);
});

test("a result that a shared key lends passes the borrower's guardrail", async () => {
  const pay = tool('pay', { effect: 'once', key: () => 'k', keyScope: () => 'all', run: () => CARD });
  const result = (given, { context }) => (context.isGuest ? hideCards(given) : undefined);
  const served = agent(({ turn }) => (turn === 1 ? call('pay') : done), { tools: [pay], guardrails: { result } });
  const { client, finish } = await rig.start(served);
  await finish();
  await (await client.start('agent', { task: 'Go.', context: { isGuest: true } })).result();
  expect([served.read(), pay.ran.length]).toEqual([['[card]'], 1]);
});
