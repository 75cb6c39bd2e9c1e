// Plays script.ts at a model's pace. Its token counts are estimates and its price is made up, to give costs to show.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Model } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { nextStep } from './script';

const WRITING_MS = 1000;

const tokensIn = (value: unknown): number => Math.ceil(JSON.stringify(value).length / 4);

const scripted = scriptedModel(
  (request) => {
    const step = nextStep(request);
    const { instructions, tools, messages } = request;
    const words = messages.map((message) => (message.role === 'user' ? message.text : message));
    return { ...step, tokens: { input: tokensIn([instructions, tools, words]), output: tokensIn(step) } };
  },
  {
    id: 'scripted model',
    price: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
    retry: { maximumAttempts: 10 },
  },
);

export const model: Model = {
  spec: scripted.spec,
  async reply(request, { signal, onText }) {
    let words: string[] = [];
    const reply = await scripted.reply(request, { signal, onText: (text) => (words = text.split(' ')) });
    for (let count = 1; count <= words.length; count++) {
      onText?.(words.slice(0, count).join(' '));
      await sleep(WRITING_MS / words.length, undefined, { signal });
    }
    return reply;
  },
};
