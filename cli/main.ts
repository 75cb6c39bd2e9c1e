#!/usr/bin/env node
import { Command } from 'commander';
import { exit, fail, guardStreams } from './exit';
import { consoleToStderr, note } from './output';
import { enterProject } from './project';

/** Each has a file of its name in `commands/`, which is loaded only when it is asked for. */
const COMMANDS: Record<string, Record<string, string>> = {
  'Get going:': {
    init: 'Write a starter config',
    run: 'Do a task in this process, or pick a run up again',
    chat: 'Talk with an agent in this process',
    dev: 'Serve Temporal, the console and a worker that reloads',
    serve: 'Serve the HTTP API and the console',
    worker: "Run the config's agents until stopped",
  },
  'Start and steer runs:': {
    start: 'Start a run for a worker to do, and print its id',
    send: 'Steer an open run, or continue an ended one',
    raise: "Set a run's limits, so that it can go on",
    replan: 'Move runs to the agent as it is deployed now',
    cancel: 'Cancel a run',
    fork: 'Start a new run from a turn of another',
    waits: 'List the calls that wait for a person, an event or a time',
    answer: "Answer an agent's question",
    deliver: 'Give a call the result that it waits for',
    expire: 'End a wait as if its time had run out',
    approvals: 'List the calls that wait for approval',
    approve: 'Let a waiting call run',
    deny: 'Refuse a waiting call',
    unknown: 'List the calls of a run that may or may not have taken effect',
    reconcile: 'Say whether such a call took effect',
    schedule: 'Start runs on a schedule',
  },
  'Read runs:': {
    list: 'List runs',
    show: "Show a run's status, usage and limits",
    result: 'Wait for a run to end, and print its answer',
    watch: "Print a run's events as they happen",
    transcript: "Print a run's conversation",
    stats: 'Find the tools that give the model most trouble, or total costs by label',
  },
  'Work on tools:': {
    call: 'Run one tool through its contract, with no model or server',
    lint: 'Audit the tools, and check them against the lock file',
    route: 'Rank the tools for a query, or measure the router',
    index: 'Index a folder of documents for search_documents',
  },
  'Operate:': {
    delete: 'Erase runs, with their sub-agents and stored results',
    prune: 'Delete the stored results of runs that ended long ago',
    codec: "Let Temporal's UI show encrypted payloads",
  },
};

function createProgram(args: string[]): Command {
  const { version, description } = require('perdure/package.json') as Record<'version' | 'description', string>;
  const program = new Command('perdure').description(description).version(version).exitOverride();
  program
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({ outputError: (text) => note(text.trim()) });
  const wanted = args.find((arg) => arg !== 'help' && !arg.startsWith('-'));
  for (const [group, commands] of Object.entries(COMMANDS))
    for (const [name, summary] of Object.entries(commands)) {
      const command = program.command(name).description(summary).helpGroup(group);
      if (name !== wanted) continue;
      (require(`./commands/${name}`) as { define(command: Command): void }).define(command);
      command.option('--env-file <file>', 'variables to add to the environment (default: .env)');
      command.hook('preAction', enterProject);
    }
  // A worker has no result.
  if (wanted !== 'worker') consoleToStderr();
  return program;
}

async function main(args: string[]): Promise<void> {
  await createProgram(args).parseAsync(args, { from: 'user' });
  await exit();
}

guardStreams();
process.on('uncaughtException', fail);
main(process.argv.slice(2)).catch(fail);
