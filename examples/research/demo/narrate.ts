import type { RunEvent } from 'perdure/client';

const COLOURS = { plain: 0, bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

type Say = (text?: string, colour?: keyof typeof COLOURS) => void;

export function sayOn(stream: NodeJS.WriteStream): Say {
  return (text = '', colour = 'plain') => {
    const inert = text.replace(/[^\P{Cc}\n]/gu, ' ');
    stream.write(`${stream.isTTY && stream.hasColors() ? `\x1b[${COLOURS[colour]}m${inert}\x1b[0m` : inert}\n`);
  };
}

export const say = sayOn(process.stdout);

/** Cut to fit one row of the terminal. */
function row(text: string): string {
  const width = process.stdout.columns || 120;
  return text.length < width ? text : `${text.slice(0, width - 2)}…`;
}

export function narrate(event: RunEvent, say: Say): void {
  if (event.type === 'reply') say(`\nTurn ${event.turn} (${event.model}): ${event.text}`, 'bold');
  if (event.type === 'call') say(row(`  → ${event.tool} ${event.input}`));
  if (event.type !== 'outcome') return;
  if (event.error) say(`  ✗ ${event.error}\n    ${causeOf(event.text)}`, 'red');
  else say(row(`  ✓ ${event.attempts > 1 ? `On attempt ${event.attempts}: ` : ''}${event.text}`), 'green');
}

function causeOf(text: string): string {
  // An event clips a long error, so it may not be whole JSON.
  const cause = /"(?:issue|last_error)":("(?:[^"\\]|\\.)*")/.exec(text)?.[1];
  return cause ? JSON.parse(cause).split('\n')[0] : text;
}
