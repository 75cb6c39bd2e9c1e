// All that the CLI prints passes through here, since most of it was written by a model, a tool or a user.

import { Console } from 'node:console';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;
export type Style = keyof typeof STYLES;

/** Dropped whole only for looks: without its escape character, a sequence is harmless. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it is for
const SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
/** Control characters but for tab and newline, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

export function plain(text: string): string {
  return text.replace(SEQUENCE, '').replace(UNSAFE, '');
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}

/** JSON in which nothing is dropped and nothing can act on a terminal. */
export function toJson(value: unknown, indent?: number): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(UNSAFE, escaped);
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

export function styled(stream: NodeJS.WriteStream, text: string, style?: Style): string {
  const colour = style && isTerminal(stream) && !process.env.NO_COLOR;
  return colour ? `\x1b[${STYLES[style]}m${plain(text)}\x1b[0m` : plain(text);
}

/** What a config or a tool logs must not mix with a command's result. */
export function consoleToStderr(): void {
  Object.assign(console, new Console(process.stderr));
}

/** A line of the command's result. */
export function print(text: string, style?: Style): void {
  process.stdout.write(`${styled(process.stdout, text, style)}\n`);
}

/** Text that a program may be waiting for, which is changed only for a terminal. */
export function printExact(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? plain(text) : text}\n`);
}

/** Prints `value` under `--json`, and otherwise what `describe` says of it. */
export function report(options: { json?: boolean }, value: unknown, describe: () => void): void {
  if (options.json) print(toJson(value, 2));
  else describe();
}

/** A line for the person, beside the result. */
export function note(text: string, style?: Style): void {
  process.stderr.write(`${styled(process.stderr, text, style)}\n`);
}

export function warn(text: string): void {
  note(`warning: ${text}`, 'yellow');
}

/** Aligned columns under a heading. */
export function printTable(heading: string[], rows: (string | number)[][]): void {
  const cells = [heading, ...rows].map((row) => row.map((cell) => oneLine(String(cell))));
  const widths = heading.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  for (const [index, row] of cells.entries()) {
    const line = row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
    print(line.trimEnd(), index ? undefined : 'bold');
  }
}
