// `npm start` plays the demo. `npm start -- "task"` is `perdure run "task"` on the research agent.
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { join, relative } from 'node:path';
import { playDemo } from './demo/play';
import { CLI } from './demo/workers';
import { OUTBOX } from './mail-server';

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function askClaude(): void {
  const { ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, RESEARCH_SMTP_URL } = process.env;
  if (!(ANTHROPIC_API_KEY || ANTHROPIC_AUTH_TOKEN)?.trim())
    fail('A task needs Claude, but ANTHROPIC_API_KEY is not set.\nSet it, or run `npm start` alone for the demo.');
  if (!RESEARCH_SMTP_URL) console.error(`Any email stays on this machine, in ${relative('.', OUTBOX)}.`);
  console.error(`Where a hint below says "perdure", type "node ${relative('.', CLI)}".`);
  // In this process, so that Ctrl-C, questions and the exit code are the command's own.
  process.argv.splice(2, 0, 'run', '--config', relative('.', join(__dirname, 'perdure.config.ts')));
  createRequire(__filename)(CLI);
}

function demo(): void {
  // Exiting, unlike dying of the signal, takes the demo's workers along.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  playDemo().then(
    (passed) => process.exit(passed ? 0 : 1),
    (error: Error) => fail(error.message),
  );
}

if (process.argv.length > 2) askClaude();
else demo();
