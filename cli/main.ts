#!/usr/bin/env node
import { Console } from 'node:console';
import { Command, CommanderError } from 'commander';
import { messageOf } from '../contracts/text';
import { EXIT, exit, guardStreams } from './exit';
import { note } from './output';

/** Each has a file of its name in `commands/`, which is loaded only when it is asked for. */
const COMMANDS: Record<string, Record<string, string>> = {
  'Get going:': {
    init: 'Write a starter config',
    run: 'Do a task in this process, or pick a run up again',
    dev: 'Serve Temporal, its UI and a worker from this folder',
    worker: "Run the config's agents until stopped",
  },
  'Start and steer runs:': {
    start: 'Start a run for a worker to do, and print its id',
    send: 'Steer an open run, or continue an ended one',
    raise: "Set a run's limits, so that it can go on",
    cancel: 'Cancel a run',
    fork: 'Start a new run from a turn of another',
    approvals: 'List the calls that wait for a person',
    approve: 'Let a waiting call run',
    deny: 'Refuse a waiting call',
    schedule: 'Start runs on a schedule',
  },
  'Read runs:': {
    list: 'List runs',
    show: "Show a run's status, usage and limits",
    result: 'Wait for a run to end, and print its answer',
    watch: "Print a run's events as they happen",
    transcript: "Print a run's conversation",
    stats: 'Find the tools that give the model most trouble',
  },
  'Work on tools:': {
    call: 'Run one tool through its contract, with no model or server',
    lint: 'Audit the tools, and check them against the lock file',
    route: 'Rank the tools for a query, or measure the router',
    index: 'Index a folder of documents for search_documents',
  },
  'Operate:': {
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
      if (name === wanted) (require(`./commands/${name}`) as { define(command: Command): void }).define(command);
    }
  // What a config or a tool logs must not mix with a command's result. A worker has no result.
  if (wanted !== 'worker') Object.assign(console, new Console(process.stderr));
  return program;
}

function fail(error: unknown): Promise<never> {
  if (error instanceof CommanderError) return exit(error.exitCode && EXIT.usage);
  note(`error: ${messageOf(error)}`);
  return exit(EXIT.error);
}

async function main(args: string[]): Promise<void> {
  await createProgram(args).parseAsync(args, { from: 'user' });
  await exit();
}

guardStreams();
process.on('uncaughtException', fail);
main(process.argv.slice(2)).catch(fail);
