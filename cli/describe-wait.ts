import { listOf } from '../contracts/rules/json-schema';
import type { Approval } from '../contracts/wire/run';
import type { OpenWait } from '../contracts/wire/wait';
import { formatTime, indent } from './format';
import { oneLine, toJson } from './output';
import type { Session } from './session';

export function describeWait({
  kind = 'approval',
  agent,
  tool,
  input,
  name,
  deadline,
  clipped,
}: Approval & Partial<OpenWait>): string {
  const until = (what: string): string => (deadline ? `\n${what} at ${formatTime(deadline)}.` : '');
  const shown = indent(
    clipped ? '(arguments that are too large to list, and that only a worker can give)' : toJson(input, 2),
  );
  switch (kind) {
    case 'approval':
      return `${agent} asks to call ${tool} with\n${shown}${until('It is denied')}`;
    case 'question': {
      const choices = listOf(input.choices).map((choice, index) => `${index + 1}. ${oneLine(String(choice))}`);
      return `${agent} asks\n${clipped ? shown : indent([String(input.question), ...choices].join('\n'))}${until('It gives up')}`;
    }
    case 'event':
      return `${agent} waits for the event ${oneLine(name ?? '')}, after calling ${tool} with\n${shown}${until('It gives up')}`;
    case 'sleep':
      return `${agent} sleeps.${until('It wakes')}`;
  }
}

/** The commands that end a wait. */
export function howToEnd(
  session: Session,
  { kind = 'approval', run, id, name = '' }: Pick<Approval, 'run' | 'id'> & Partial<OpenWait>,
): string {
  const commands = {
    approval: [
      ['approve', run, id],
      ['deny', run, id],
    ],
    question: [['answer', run, id, 'ANSWER']],
    event: [['deliver', run, name, 'JSON']],
    sleep: [['expire', run, id]],
  }[kind];
  return indent(commands.map((words) => session.commandLine(...words)).join('\n'));
}

/** What was typed, or the choice that `describeWait` shows under that number. */
export function answerTo(question: OpenWait | undefined, typed: string): string {
  const choices = listOf(question?.input.choices).map(String);
  return (choices.includes(typed) ? undefined : choices[Number(typed) - 1]) ?? typed;
}
