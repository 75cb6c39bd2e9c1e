import { type Command, Option } from 'commander';
import {
  compareLock,
  type LintFinding,
  type LintReport,
  type LockFinding,
  lintTools,
  type OpenAgent,
  readCatalog,
  readLock,
  updateLock,
} from '../../index';
import { count } from '../../util/count';
import { describeAgents } from '../describe-agents';
import { EXIT } from '../exit';
import { indent } from '../format';
import { type ConfigFlags, configFlag, jsonFlag, repeatable } from '../options';
import { note, print, report, type Style } from '../output';

interface Flags extends ConfigFlags {
  catalog?: string;
  ignore?: string[];
  lock: string;
  update?: boolean;
  force?: boolean;
}

type ReportedFinding = (LintFinding | LockFinding) & { agent?: string };
type Audit = LintReport & { agent?: string };

const COLOURS: Record<ReportedFinding['severity'], Style> = { error: 'red', warning: 'yellow', info: 'dim' };

export function define(command: Command): void {
  const catalog = new Option('--catalog <file>', "audit a JSON list of tools, in place of the config's");
  command
    .addOption(catalog.conflicts(['config', 'lock', 'update']))
    .option('--ignore <rule[:tool]>', 'silence a rule; repeat it for more', repeatable)
    .option('--lock <file>', 'the lock file', 'perdure.lock.json')
    .option('--update', 'write the lock file, unless a change breaks open runs')
    .option('--force', 'with --update: accept breaking changes')
    .addOption(configFlag())
    .addOption(jsonFlag())
    .action(lint);
}

async function lint(flags: Flags, command: Command): Promise<void> {
  const { catalog, ignore } = flags;
  if (flags.force && !flags.update) command.error('error: --force needs --update.');
  const agents = catalog === undefined ? (await describeAgents(flags)).all : [];
  const audits: Audit[] =
    catalog === undefined
      ? agents.map(({ agent, tools }) => ({ agent: agent.name, ...lintTools(tools, { ignore }) }))
      : [lintTools(await readCatalog(catalog), { ignore })];
  const lock = agents.length ? await checkLock(agents, flags, command) : { written: false, findings: [] };
  const findings: ReportedFinding[] = [
    ...lock.findings,
    ...audits.flatMap(({ agent, findings }) => findings.map((each) => ({ agent, ...each }))),
  ];
  const costs = audits.flatMap(({ agent, costs }) => costs.map((cost) => ({ agent, ...cost })));
  const among = (severity: ReportedFinding['severity']): number =>
    findings.filter((each) => each.severity === severity).length;
  if (among('error')) process.exitCode = EXIT.error;

  report(flags, { findings, costs, lockWritten: lock.written }, () => {
    for (const { severity, agent, tool, rule, message, fix } of findings) {
      print(`${severity} ${agent ? `${agent}/` : ''}${tool} (${rule})`, COLOURS[severity]);
      print(indent(`${message}\n${fix}`));
    }
    for (const audit of audits) print(describeCosts(audit));
    print(
      `${count(among('error'), 'error')}, ${count(among('warning'), 'warning')}, ${count(among('info'), 'note')}.`,
      'bold',
    );
    if (flags.update)
      print(lock.written ? `Wrote ${flags.lock}.` : `${flags.lock} is unchanged. Mend the errors, or add --force.`);
  });
}

async function checkLock(
  open: OpenAgent[],
  { lock: path, update, force }: Flags,
  command: Command,
): Promise<{ written: boolean; findings: LockFinding[] }> {
  const agents = open.map(({ agent, tools }) => ({ agent: agent.name, tools, retired: agent.retired }));
  const written = Boolean(update) && (await updateLock(agents, { path, force })).written;
  const lock = await readLock(path);
  // A mistyped path would otherwise pass every change.
  if (!lock && command.getOptionValueSource('lock') === 'cli')
    throw new Error(`There is no lock file at ${path}. Check the path, or add --update.`);
  if (!lock)
    note(`There is no ${path}, so breaking changes go unseen. Write it with --update, and commit it.`, 'yellow');
  return { written, findings: compareLock(lock, agents).filter(({ rule }) => lock || rule !== 'unlocked-version') };
}

function describeCosts({ agent, costs }: Audit): string {
  const total = costs.reduce((sum, { estimatedTokens }) => sum + estimatedTokens, 0);
  const dearest = costs.slice(0, 3).map(({ tool, estimatedTokens }) => `${tool} ${estimatedTokens}`);
  const detail = costs.length ? `, an estimated ${count(total, 'token')} (most: ${dearest.join(', ')})` : '';
  return `${agent ?? 'The catalog'} has ${count(costs.length, 'tool')}${detail}.`;
}
