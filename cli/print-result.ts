import type { RunResult } from '../client';
import { EXIT } from './exit';
import { formatUsage } from './format';
import { note, printExact, report, toJson } from './output';
import type { Session } from './session';

const RAISE: Record<NonNullable<RunResult['limit']>, [flag: string, value: string]> = {
  turns: ['--turns', 'N'],
  tokens: ['--tokens', 'N'],
  dollars: ['--dollars', 'AMOUNT'],
  toolCalls: ['--tool-calls', 'N'],
  time: ['--time', 'DURATION'],
};

/** The answer goes to stdout, how the run ended to stderr, and its status into the exit code. */
export function printResult(session: Session, result: RunResult): void {
  const { status, text, output } = result;
  process.exitCode = EXIT[status];
  report(session.flags, result, () => {
    if (output !== undefined) printExact(toJson(output, 2));
    else if (text) printExact(text);
  });
  printEnding(session, result);
}

export function printEnding(session: Session, result: RunResult): void {
  const { id, status, reason, limit, compensation } = result;
  note(`Ended: ${status} (${formatUsage(result)})`, status === 'completed' ? 'dim' : 'red');
  if (reason) note(reason);
  for (const { tool } of compensation?.undone ?? []) note(`Undone: ${tool}`);
  for (const { tool, reason } of compensation?.notUndone ?? []) note(`Not undone: ${tool}. ${reason}`, 'red');
  if (limit) note(`Go on with a higher limit, as in: ${session.commandLine('raise', id, ...RAISE[limit])}`);
}
