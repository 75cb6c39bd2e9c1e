import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Agent, agentTool, anthropic, defineAgent, modelRouter } from 'perdure';
import type { RunResult } from 'perdure/client';
import { recordedModel, scriptedModel } from 'perdure/testing';
import { type MockApi, type ScriptLog, startMockApi } from '../support/mock-api';
import { call, done, tool, useRig } from '../support/runs';

const rig = useRig();
const scratch = mkdtempSync(join(tmpdir(), 'perdure-kit-'));
let api: MockApi;
beforeAll(async () => {
  api = await startMockApi();
});
afterAll(async () => {
  await api.close();
  rmSync(scratch, { recursive: true });
});
const provider = (id, options = {}) => anthropic(id, { ...api.options('anthropic'), ...options });

describe("the rig's model", () => {
  const ask = call('clerk', { task: 'Help.' });
  let asked: ScriptLog;
  let boss: Agent;
  beforeEach(() => {
    asked = api.script('real', () => done);
    const clerk = defineAgent({ name: 'clerk', model: provider('real') });
    boss = defineAgent({ name: 'boss', model: provider('real'), tools: [agentTool(clerk)] });
  });
  afterEach(() => expect(asked.count).toBe(0));
  const repeat = ({ outcomes }) => ({ text: outcomes[0] });

  test('one answers for sub-agents too', async () => {
    expect((await rig.run(boss, { model: scriptedModel([ask, { text: 'Helped.' }, repeat]) })).text).toBe('Helped.');
  });

  test("each agent may have its own, and a sub-agent's unused step fails the test", async () => {
    const model = { boss: scriptedModel([ask, repeat]), clerk: scriptedModel([{ text: 'Helped.' }, done]) };
    await expect(rig.run(boss, { model })).rejects.toThrow('has 2 steps, but the run used only 1');
    expect(model.boss.requests[1].outcomes).toEqual(['Helped.']);
  });

  test('an agent that is left out or misspelt fails the test', async () => {
    const model = { boss: scriptedModel([ask, done]) };
    await expect(rig.run(boss, { model })).rejects.toThrow('clerk was started, but has no model');
    await expect(rig.run(boss, { model: { clark: model.boss } })).rejects.toThrow('the agents are: clerk, boss');
  });

  test('the lexical router stands in for one that asks a model', async () => {
    const routing = { router: modelRouter(provider('real')), k: 1 };
    const agent = defineAgent({ name: 'a', model: provider('real'), tools: [tool('ship'), tool('refund')], routing });
    const model = scriptedModel([done]);
    await rig.run(agent, { model, task: 'I want a refund.' });
    expect(model.requests[0].messages[0]).toMatchObject({ loads: ['refund'] });
  });

  test('a request past the end of a script fails the test', async () => {
    const model = scriptedModel([{ calls: [{ name: 'clerk', raw: '{"task' }] }]);
    await expect(rig.run(boss, { model })).rejects.toThrow(/got request 2.*MALFORMED_ARGUMENTS/);
  });
});

test("a deployed agent's tool runs on the rig, whatever its queue", async () => {
  const far = tool('far', { taskQueue: 'gpu' });
  const deployed = defineAgent({ name: 'agent', model: provider('unused'), tools: [far] });
  await rig.run(deployed, { model: scriptedModel([call('far'), { text: 'Done.' }]) });
  expect(far.ran).toHaveLength(1);
});

describe('a recording', () => {
  const file = join(scratch, 'new', 'login.json');
  const password = 'hunter"2';
  // The first two are parts of the password.
  const mask = [/hun/, 'nter', password, /"at":\d+/];
  let clock = 0;
  const subject = ({ plan = 'gold', instructions = 'Log in.' } = {}) =>
    defineAgent({
      name: 'agent',
      model: provider('recorded'),
      instructions,
      tools: [tool('login', { run: () => ({ password, at: clock++, plan }) })],
    });
  let asked: ScriptLog;
  let recorded: RunResult;
  beforeAll(async () => {
    const usage = { input: 7, output: 3 };
    asked = api.script('recorded', [{ thinking: 'Hm.', ...call('login'), usage }, { text: `It is ${password}.` }]);
    const record = provider('recorded', { extra: { metadata: { user_id: 'a-private-id' } } });
    recorded = await rig.run(subject(), {
      model: recordedModel(file, { record, mask }),
      context: { token: 'a-token' },
    });
  });

  test('holds no key, address, setting, context or masked value', () => {
    const text = readFileSync(file, 'utf8');
    expect(JSON.parse(text)).toMatchObject({ version: 1, exchanges: [{}, { after: 0, sent: [expect.anything()] }] });
    for (const secret of [api.options('anthropic').apiKey, api.url, 'a-private-id', 'a-token', 'hunter'])
      expect(text).not.toContain(secret);
  });

  test('plays with no request to the provider', async () => {
    const result = await rig.run(subject(), { model: recordedModel(file, { mask }) });
    expect(result).toMatchObject({ status: 'completed', text: 'It is [masked].', usage: recorded.usage });
    expect([asked.count, asked.faults]).toEqual([2, []]);
  });

  test.each([
    [{ plan: 'lead' }, /at the outcome of login .*\n +recorded: .*"gold".*\n +now: .*"lead"/],
    [{ instructions: 'Log out.' }, /at the instructions.\n +recorded: .*Log in.\n +now: .*Log out./],
  ])('says where the conversation departs: %j', async (change, message) => {
    await expect(rig.run(subject(change), { model: recordedModel(file, { mask }) })).rejects.toThrow(message);
  });

  test('plays the arguments that a pattern matches, and refuses to record a secret in them', async () => {
    const other = join(scratch, 'arguments.json');
    const request = { instructions: '', tools: [], messages: [{ role: 'user', text: 'Go.' }] } as never;
    const recording = (input, mask) => recordedModel(other, { record: scriptedModel([call('book', input)]), mask });
    await recording({ at: '10:30' }, [/\d+:\d+/]).reply(request, {});
    const { content } = await recordedModel(other, { mask: [/\d+:\d+/] }).reply(request, {});
    expect(content).toMatchObject([{ input: { at: '10:30' } }]);

    for (const input of [{ login: { password } }, { [password]: true }]) {
      const model = recording(input, [password]);
      await expect(model.reply(request, {})).rejects.toThrow('a call to book holds a text from mask');
      expect(model.assertDone).toThrow('a call to book');
    }
    expect(readFileSync(other, 'utf8')).not.toContain('hunter');
  });

  test('must be played to its end', async () => {
    const options = { model: recordedModel(file, { mask }), limits: { turns: 1 } };
    await expect(rig.run(subject(), options)).rejects.toThrow('has 2 replies, but the run used only 1');
  });

  test('is refused when missing, foreign or newer', () => {
    const other = join(scratch, 'other.json');
    expect(() => recordedModel(other)).toThrow(/Cannot read .* \{ record: model \}/);
    writeFileSync(other, '{}');
    expect(() => recordedModel(other)).toThrow('is not a recording');
    writeFileSync(other, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), version: 2 }));
    expect(() => recordedModel(other)).toThrow('has version 2');
    expect(() => recordedModel(file, { mask: [undefined] })).toThrow('mask takes');
  });
});
