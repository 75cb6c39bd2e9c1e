import { z } from 'zod';
import type { Duration } from '../../contracts/rules/duration';
import { defineTool } from '../define/define';
import type { Tool } from '../tool';
import { pending, toWaitMs } from '../wait-for';
import { type BuiltinOptions, withOptions } from './options';

const input = z.object({
  question: z
    .string()
    .regex(/\S/, 'must not be blank')
    .max(10_000)
    .describe('One clear question, in words for the user.'),
  choices: z
    .array(z.string().min(1).max(500))
    .max(50)
    .optional()
    .describe('The possible answers, if there are only a few.'),
});

export interface AskToolOptions extends BuiltinOptions<z.output<typeof input>> {
  /** A question that nobody answers in this time ends as `TIMED_OUT`. Default: no deadline. */
  answerTimeout?: Duration;
}

/** `ask_user`: the call stays open until `run.answer`, or until a message arrives, which is then the answer. */
export function askTool({ answerTimeout, ...options }: AskToolOptions = {}): Tool {
  const timeout = answerTimeout === undefined ? undefined : toWaitMs(answerTimeout, 'askTool: answerTimeout');
  const description =
    'Ask the user a question and wait for the answer. Use it when you cannot go on without something that only they know or may decide.';
  const tool = defineTool({
    ...withOptions({ name: 'ask_user', description, effect: 'read' }, options),
    input,
    run: ({ choices }) => pending({ kind: 'question', choices: choices?.length ? choices : undefined, timeout }),
  });
  return { ...tool, waits: true };
}
