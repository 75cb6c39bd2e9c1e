import { z } from 'zod';
import type { Duration } from '../../contracts/rules/duration';
import { defineTool } from '../define/define';
import type { Tool } from '../tool';
import { pending, toWaitMs } from '../wait-for';
import { type BuiltinOptions, withOptions } from './options';

export interface SleepToolOptions extends BuiltinOptions<{ seconds: number }> {
  /** The longest sleep that the model may ask for. Default 365 days. */
  longest?: Duration;
}

/** `sleep`: a Temporal timer, which needs no worker. A message to the run ends it early. */
export function sleepTool({ longest = '365 days', ...options }: SleepToolOptions = {}): Tool {
  const most = toWaitMs(longest, 'sleepTool: longest') / 1000;
  const description =
    'Wait for some time, from seconds to months, and then go on. A message from the user wakes you early.';
  const tool = defineTool({
    ...withOptions({ name: 'sleep', description, effect: 'read', repeatable: true }, options),
    input: z.object({ seconds: z.number().positive().max(most).describe('How long to wait.') }),
    run: ({ seconds }) => pending({ kind: 'sleep', timeout: Math.ceil(seconds * 1000) }),
  });
  return { ...tool, waits: true };
}
