import type { Command } from 'commander';
import type { Message } from '../../client';
import { callsIn, fileNames, textOf } from '../../contracts/wire/conversation';
import { outcomeText } from '../../contracts/wire/outcome';
import { count } from '../../util/count';
import { indent } from '../format';
import { type ServerFlags, withServerFlags } from '../options';
import { oneLine, print, report, toJson } from '../output';
import { Session } from '../session';

export function define(command: Command): void {
  withServerFlags(command.argument('<run>', "the run's id")).action(transcript);
}

async function transcript(id: string, flags: ServerFlags): Promise<void> {
  const session = await Session.open(flags);
  const run = session.client.get(id);
  const messages = await ((await run.describe()).recorded
    ? run.transcript()
    : session.withConversation(run, () => run.transcript()));
  report(flags, messages, () => printMessages(messages));
}

/** Only headings start at the margin, so no text can pass for another speaker's. */
function printMessages(messages: Message[]): void {
  const tools = new Map<string, string>();
  for (const message of messages) {
    if (message.role === 'assistant') {
      const text = textOf(message.content);
      print(`Model, turn ${message.turn}`, 'bold');
      if (text) print(indent(text));
      for (const { id, name, input, malformed } of callsIn(message.content)) {
        tools.set(id, oneLine(name));
        print(indent(`→ ${name} ${malformed?.raw ?? toJson(input)}`));
      }
      continue;
    }
    if (message.role === 'user') print(message.note ? 'Perdure' : 'User', 'bold');
    else print(`${message.error ? 'Error' : 'Result'} of ${tools.get(message.call)}`, message.error ? 'red' : 'green');
    print(indent(message.role === 'user' ? message.text : outcomeText(message)));
    if (message.role === 'user' && message.files)
      print(indent(`(attached: ${oneLine(fileNames(message.files).join(', '))})`), 'dim');
    if (message.images?.length) print(indent(`(${count(message.images.length, 'image')})`), 'dim');
  }
}
