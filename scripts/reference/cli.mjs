// The commands, as `perdure --help` groups them and as each defines itself.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { code, table } from './markdown.mjs';

const require = createRequire(import.meta.url);
const { Command } = require('commander');

/** A flag that this many commands have is described once. */
const SHARED_BY = 4;

export function cliPage() {
  const groups = readGroups();
  const uses = new Map();
  for (const option of groups.flatMap(({ commands }) => commands).flatMap(({ options }) => options))
    uses.set(keyOf(option), [...(uses.get(keyOf(option)) ?? []), option]);
  const isShared = (option) => uses.get(keyOf(option)).length >= SHARED_BY;
  const shared = [...uses.values()].map(([option]) => option).filter(isShared);

  const section = (command) => {
    const own = [...command.registeredArguments, ...command.options.filter((option) => !isShared(option))];
    const others = command.options.filter(isShared).map(({ long }) => code(long));
    return [
      `### ${code(pathOf(command))}`,
      `${command.description()}: ${code(`${pathOf(command)} ${command.usage()}`)}`,
      table(['Argument or flag', 'Meaning'], own.map(row)),
      others.length ? `[Shared flags](#shared-flags): ${others.join(', ')}.` : '',
    ];
  };
  const blocks = [
    '[Developing](../developing.md) covers the config, the server, output and exit codes.',
    ...groups.flatMap(({ title, commands }) => [`## ${title}`, ...commands.flatMap(section)]),
    '## Shared flags',
    table(['Flag', 'Meaning'], shared.map(row)),
    'Every command also takes `--env-file <file>`, whose variables it adds to the environment in place of those in `.env`.',
  ];
  return { file: 'cli.md', title: 'Commands', source: "the commands' own help", blocks };
}

function readGroups() {
  const help = execFileSync(process.execPath, ['dist/cli/main.js', '--help'], { encoding: 'utf8', env: {} });
  const program = new Command('perdure');
  const groups = [...help.replace(/\n {4,}/g, ' ').matchAll(/^(\S.*):\n((?: {2}.*\n)+)/gm)]
    .filter(([, title]) => title !== 'Options' && title !== 'Commands')
    .map(([, title, lines]) => ({
      title,
      commands: [...lines.matchAll(/^ {2}(\S+) +(.*)/gm)].flatMap(([, name, summary]) => {
        const command = program.command(name).description(summary);
        require(`../../dist/cli/commands/${name}`).define(command);
        return command.commands.length ? command.commands : command;
      }),
    }));
  assert(groups.length, `No group of commands was found in:\n${help}`);
  return groups;
}

const keyOf = ({ flags, description }) => `${flags} ${description}`;
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function row(item) {
  const help = new Command().createHelp();
  const meaning = item.flags ? help.optionDescription(item) : help.argumentDescription(item);
  return [code(item.flags ?? item.name()), meaning.replace(/[<*]/g, '\\$&')];
}
