import { readFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { simpleParser } from 'mailparser';
import type { RunEvent, RunResult } from 'perdure/client';
import { say } from './narrate';

const RATE = `${(1000 / 60).toFixed(2)} tokens a second`;
const RECIPIENT = 'api@kites.example';

/** Shows what the mail server got, and holds it and the run's record against what should have happened. */
export async function checkOutcome(result: RunResult, events: RunEvent[], mailFiles: string[]): Promise<boolean> {
  const mails = await Promise.all(mailFiles.map(async (file) => simpleParser(await readFile(file))));
  const recipients = mails.flatMap(({ to = [] }) => to).map(({ text }) => text);
  for (const [index, { subject, text = '' }] of mails.entries()) {
    say(`\nThe mail server saved ${relative('.', String(mailFiles[index]))}`, 'bold');
    say(`To: ${recipients[index]}\nSubject: ${subject}\n\n${text.trim()}`.replace(/^/gm, '  │ '));
  }

  const outcomes = events.filter((event) => event.type === 'outcome');
  const of = (tool: string) => outcomes.filter((outcome) => outcome.tool === tool);
  const [bad, corrected] = of('search_database');
  const checks = {
    'The run completed, on a second worker': result.status === 'completed',
    'The bad call never ran, and its correction did': bad?.attempts === 0 && corrected?.attempts && !corrected.error,
    'No finished call was made again after the kill': outcomes.length === 5,
    'The refused email was retried': of('send_email')[0]?.attempts === 2,
    [`Exactly one email arrived, for ${RECIPIENT}`]: recipients.join() === RECIPIENT,
    [`It gives the rate as ${RATE}`]: mails[0]?.text?.includes(RATE),
  };
  say('\nChecks', 'bold');
  for (const [claim, holds] of Object.entries(checks))
    say(`  ${holds ? '✓' : '✗ NOT SO:'} ${claim}`, holds ? 'green' : 'red');
  if (result.reason) say(result.reason, 'red');
  return Object.values(checks).every(Boolean);
}
