import { anthropic } from '../../models/anthropic/anthropic';
import { openai } from '../../models/openai/openai';
import { modelRouter } from '../../tools/routing/model-router';
import { type MockApi, startMockApi } from '../support/mock-api';

const tool = (name, description) => ({ name, description, inputSchema: {} });
const tools = [tool('get_order', 'Shows an order.'), tool('refund', 'Returns money.'), tool('send_mail', 'Writes.')];
let api: MockApi;
beforeAll(async () => {
  api = await startMockApi();
});
afterAll(() => api.close());

describe.each(Object.entries({ anthropic, openai }))('on %s', (provider, connect) => {
  const router = (options, modelOptions) =>
    modelRouter(connect('m', { ...api.options(provider), ...modelOptions }), options);

  test.each([
    [{ text: '["send_mail", "get_order", "refund"]' }, ['send_mail', 'get_order']],
    [{ text: 'Not refund.\n```json\n{"tools": ["Get_Order", "made_up", "get_order"]}\n```' }, ['get_order']],
    [{ text: '1. **send_mail**\n2. get_order [see above]' }, ['send_mail', 'get_order']],
    [{ text: '["send_mail", "get_or' }, ['send_mail']],
    [{ text: '[]' }, []],
    [{ text: 'I cannot help with that.' }, ['refund']],
    [{ text: '["made_up"]' }, ['refund']],
  ])('reads %j', async (step, expected) => {
    const log = api.script('m', [step]);
    expect(await router().rank('I want my money back', tools, 2)).toEqual(expected);
    expect(log.faults).toEqual([]);
    expect(log.requests[0].body).not.toHaveProperty('tool_choice');
  });

  test('rejects on a failed request or a silent model', async () => {
    api.script('m', [{ error: { status: 500 } }, { fault: 'hang' }]);
    await expect(router().rank('money', tools, 2)).rejects.toThrow('500');
    await expect(router({ timeout: 200 }).rank('money', tools, 2)).rejects.toThrow('no answer in 200 ms');
  });

  test('lists the lexically best of a catalog that overflows the window', async () => {
    const log = api.script('m', [{ text: '[]' }]);
    const many = [...Array.from({ length: 500 }, (_, i) => tool(`filler_${i}`, 'Pads. '.repeat(30))), ...tools];
    await router({}, { contextWindow: 8000, maxTokens: 500 }).rank('money', many, 2);
    const sent = JSON.stringify(log.requests[0].body);
    expect(sent).toContain('refund: Returns money.');
    expect(sent.length).toBeLessThan(18_000);
  });
});
