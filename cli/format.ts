import type { Labels } from '../contracts/rules/labels';
import { clip } from '../contracts/rules/text';
import { totalTokens, type Usage, type WaitingOn } from '../contracts/wire/run';
import { count } from '../util/count';
import type { ServerFlags } from './options';

export function formatMs(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${+(ms / 1000).toFixed(1)} s`;
}

export function formatTime(time: Date | string): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function formatDollars(dollars: number | null): string {
  return dollars === null ? 'unknown' : `$${dollars.toFixed(4)}`;
}

export function formatLabels(labels: Labels = {}): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');
}

export function formatUsage({ turns, usage }: { turns: number; usage: Usage }): string {
  const cost = usage.dollars === null ? 'cost unknown' : formatDollars(usage.dollars);
  return [count(turns, 'turn'), count(usage.toolCalls, 'tool call'), count(totalTokens(usage), 'token'), cost].join(
    ', ',
  );
}

/** The wait that is most likely to be the trouble, and how many others there are. */
export function formatWaits(waits: WaitingOn[] = [], errorChars: number): string | undefined {
  const wait = waits.find(({ lastError, kind }) => lastError || kind === 'worker') ?? waits[0];
  if (!wait) return undefined;
  const { kind, name, since, attempt = 1, lastError } = wait;
  return [
    name ? `${kind} ${name}` : kind,
    since && ` since ${formatTime(since)}`,
    attempt > 1 && `, attempt ${attempt}`,
    lastError && `: ${clip(lastError, errorChars)}`,
    waits.length > 1 && ` (and ${waits.length - 1} more)`,
  ]
    .filter(Boolean)
    .join('');
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** A command that is safe to paste into a shell, and that reaches the same server with the same config. */
export function commandLine({ address, config, envFile }: ServerFlags, ...args: string[]): string {
  const flags = Object.entries({ '--address': address, '--config': config, '--env-file': envFile });
  const words = [...args, ...flags.flatMap(([flag, value]) => (value ? [flag, value] : []))];
  const quote = (word: string): string => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ['perdure', ...words.map(quote)].join(' ');
}
