import { defineAgent } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { until } from './until';

/** An agent whose first reply the test writes, piece by piece. `end` finishes it, or with an error fails the attempt. */
export function typist(script = [], definition = {}) {
  const model = scriptedModel(script);
  const { reply } = model;
  let [watchers, settle, text] = [undefined, undefined, ''];
  let isTyped = false;
  model.reply = async (request, options) => {
    if (isTyped) return reply(request, options);
    [watchers, text] = [options, ''];
    const given = await new Promise((resolve, reject) => {
      settle = { resolve, reject };
    });
    isTyped = true;
    const { calls = [] } = given;
    return {
      content: [{ type: 'text', text }, ...calls],
      stop: calls.length ? 'calls' : 'end',
      tokens: { input: 1, output: 1 },
    };
  };
  return {
    agent: defineAgent({ name: 'agent', model, ...definition }),
    ready: () => until(() => watchers),
    type(more) {
      text += more;
      watchers.onText(text);
    },
    end(given = {}) {
      watchers = undefined;
      (given instanceof Error ? settle.reject : settle.resolve)(given);
    },
  };
}
