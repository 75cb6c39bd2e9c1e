// `npm start` plays the demo. `npm start -- [--local] "task"` is `perdure run "task"` on the research agent.
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { startLocalModel } from '../../scripts/local-model/start';
import { playDemo } from './demo/play';
import { CLI, exitOnSignals } from './demo/workers';
import { OUTBOX } from './mail-server';

/** In this process, so that Ctrl-C, questions and the exit code are the command's own. */
function run(config: string, args: string[]): void {
  if (!process.env.RESEARCH_SMTP_URL) console.error(`Any email stays on this machine, in ${relative('.', OUTBOX)}.`);
  console.error(`Where a hint below says "perdure", type "node ${relative('.', CLI)}".`);
  process.argv.splice(2, Infinity, 'run', '--config', relative('.', join(__dirname, config)), ...args);
  createRequire(__filename)(CLI);
}

function askClaude(args: string[]): void {
  const { ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN } = process.env;
  if (!(ANTHROPIC_API_KEY || ANTHROPIC_AUTH_TOKEN)?.trim())
    throw new Error(
      'A task needs Claude, but ANTHROPIC_API_KEY is not set.\nSet it, add --local for a model on this machine, or run `npm start` alone for the demo.',
    );
  run('perdure.config.ts', args);
}

async function askLocalModel(args: string[]): Promise<void> {
  if (!args.length)
    throw new Error('Give a task, as in: npm start -- --local "Search the documents for the refill rate."');
  const { name, baseURL } = await startLocalModel();
  Object.assign(process.env, { LOCAL_MODEL: name, LOCAL_MODEL_URL: baseURL });
  console.error(
    'This model is small, so keep tasks to a step or two. With no GPU, the first turn can take a few minutes.',
  );
  run('local/perdure.config.ts', args);
}

async function main(args: string[]): Promise<void> {
  if (args.includes('--local')) return askLocalModel(args.filter((arg) => arg !== '--local'));
  if (args.length) return askClaude(args);
  exitOnSignals();
  process.exit((await playDemo()) ? 0 : 1);
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
