import type { RunEvent } from '../client';
import type { CallError } from '../contracts/outcome';
import { clip } from '../contracts/text';
import { count, formatMs, indent } from './format';
import { isTerminal, oneLine, plain, type Style, styled } from './output';

const DRAFT_ROWS = 8;
const brief = (text: string, max = 120): string => clip(oneLine(text), max);

/** Tells a run's story, a line an event. On a terminal, the reply that is being written shows below it. */
export class Progress {
  private draft = '';
  private draftRows = 0;
  private reply = '';
  private held: string[] | undefined;

  /** With `omitAnswer`, a reply that ends the run is left for the caller to print. */
  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly omitAnswer = false,
  ) {}

  show(event: RunEvent): void {
    if (event.type === 'text') this.drawDraft(this.draft + event.text);
    else if (event.type === 'withdraw') this.drawDraft('');
    else {
      // Only the event after a reply tells whether it was the answer.
      const omitted = this.omitAnswer && event.type === 'end';
      if (this.reply && !omitted) this.line(indent(this.wrapped(this.reply)));
      this.reply = event.type === 'reply' ? event.text.trim() : '';
      if (!omitted) this.line(...describe(event));
    }
  }

  line(text: string, style?: Style): void {
    const line = `${styled(this.stream, text, style)}\n`;
    this.drawDraft('');
    if (this.held) this.held.push(line);
    else this.stream.write(line);
  }

  /** Keeps lines back while `use` has the terminal. */
  async holding(use: () => Promise<void>): Promise<void> {
    this.drawDraft('');
    this.held = [];
    await use().finally(() => {
      this.stream.write(this.held?.join('') ?? '');
      this.held = undefined;
    });
  }

  /** Shows nothing more. */
  close(): void {
    this.drawDraft('');
    this.held = [];
  }

  private get width(): number {
    return Math.max(10, (this.stream.columns || 80) - 3);
  }

  /** A terminal would break lines inside words, and lose the indent. */
  private wrapped(text: string): string {
    const { width } = this;
    if (!isTerminal(this.stream)) return text;
    return plain(text).replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, 'gu'), '$1\n');
  }

  /** Only the last rows show, since what has scrolled away could not be withdrawn. */
  private drawDraft(text: string): void {
    if (!isTerminal(this.stream) || this.held || !(text || this.draftRows)) return;
    const { width } = this;
    const rowPattern = new RegExp(`.{1,${width}}(?=\\s|$)|.{1,${width}}`, 'gmu');
    this.draft = text.slice(-100_000);
    // A filler gives each wide character its second column, and is dropped in printing.
    const padded = plain(this.draft).replace(/[\u2e80-\u{10ffff}]/gu, '$&\0');
    const rows = (padded.match(rowPattern) ?? []).slice(-Math.min(DRAFT_ROWS, (this.stream.rows || 24) - 1));
    const erase = this.draftRows ? `\r\x1b[${this.draftRows}A\x1b[J` : '';
    const drawn = rows.map((row) => `  ${styled(this.stream, row.trim(), 'dim')}\n`).join('');
    // Wrapping is off meanwhile, so that a row whose width was misjudged cannot become two.
    this.stream.write(`${erase}\x1b[?7l${drawn}\x1b[?7h`);
    this.draftRows = rows.length;
  }
}

function describe(event: Exclude<RunEvent, { type: 'text' | 'withdraw' }>): [string, Style?] {
  switch (event.type) {
    case 'message':
      return [`> ${brief(event.text, 200)}`, 'bold'];
    case 'reply':
      return [`Turn ${event.turn} (${event.model})`, 'bold'];
    case 'call':
      return [`  → ${brief(event.tool)} ${brief(event.input)}`];
    case 'outcome': {
      if (event.error) return [`  ✗ ${brief(event.tool)} ${event.error}: ${brief(causeOf(event.text), 200)}`, 'red'];
      const attempts = event.attempts > 1 ? `, ${count(event.attempts, 'attempt')}` : '';
      const how = `${formatMs(event.ms)}${attempts}${event.fallback ? ', fallback' : ''}`;
      return [`  ✓ ${event.tool} (${how}) ${brief(event.text)}`, event.fallback ? 'yellow' : 'green'];
    }
    case 'retry':
      return [
        `  ↻ ${event.tool ?? 'The model'} failed attempt ${event.attempt}, retrying: ${brief(event.error, 200)}`,
        'yellow',
      ];
    case 'approval':
      return [`  ? ${event.tool}, called by ${event.agent}, waits for approval ${event.id}`, 'yellow'];
    case 'decision': {
      const by = event.by ? ` by ${brief(event.by)}` : '';
      const how = `${event.edited ? ', with edited arguments' : ''}${event.reason ? `: ${brief(event.reason)}` : ''}`;
      return [`  ${event.tool} was ${event.approved ? 'approved' : 'denied'}${by}${how}`];
    }
    case 'compaction':
      return [`The conversation was summarised at turn ${event.turn}.`, 'dim'];
    case 'failover':
      return [`${event.model} takes over: ${brief(event.reason, 200)}`, 'yellow'];
    case 'gap':
      return ['Earlier events have passed retention.', 'dim'];
    case 'end':
      return [`Ended: ${event.status}${event.reason ? `. ${event.reason}` : ''}`, 'bold'];
  }
}

/** The telling part of an error that the model read. */
function causeOf(text: string): string {
  try {
    const { field_errors, last_error, parse_error, reason, message } = JSON.parse(text) as CallError;
    const fields = field_errors?.map(({ field, issue }) => `${field} ${issue}`).join('; ');
    return fields ?? last_error ?? parse_error ?? reason ?? message;
  } catch {
    // An event clips a long error, after the part that matters.
    return text.replace(/^.*?"message":"/, '');
  }
}
