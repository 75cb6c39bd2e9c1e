import type { Usage } from '../contracts/run';

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? noun : plural}`;
}

export function formatMs(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${+(ms / 1000).toFixed(1)} s`;
}

export function formatTime(time: Date | string): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function formatUsage({ turns, usage }: { turns: number; usage: Usage }): string {
  const tokens = usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
  const cost = usage.dollars === null ? 'cost unknown' : `$${usage.dollars.toFixed(4)}`;
  return [count(turns, 'turn'), count(usage.toolCalls, 'tool call'), count(tokens, 'token'), cost].join(', ');
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** A command that is safe to paste into a shell, and that reaches the same server with the same config. */
export function commandLine({ address, config }: { address?: string; config?: string }, ...args: string[]): string {
  const words = [...args, ...(address ? ['--address', address] : []), ...(config ? ['--config', config] : [])];
  const quote = (word: string): string => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ['perdure', ...words.map(quote)].join(' ');
}
