import type { RunEvent } from '../client';
import { describeEvent } from './describe-event';
import { indent } from './format';
import { isTerminal, plain, type Style, styled } from './output';

const DRAFT_ROWS = 8;

/** Where a command shows a run, and lets others have a word. */
export interface Screen {
  line(text: string, style?: Style): void;
  /** Keeps lines back while `use` has the terminal. */
  holding(use: () => Promise<void>): Promise<void>;
}

/** Tells a run's story, a line an event. On a terminal, the reply that is being written shows below it. */
export class Progress implements Screen {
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
    if (event.type === 'thinking' || event.type === 'arguments' || event.type === 'finished') return;
    if (event.type === 'text') this.drawDraft(this.draft + event.text);
    else if (event.type === 'withdraw') this.drawDraft('');
    else {
      // Only the event after a reply tells whether it was the answer.
      const omitted = this.omitAnswer && event.type === 'end';
      if (this.reply && !omitted) this.line(indent(this.wrapped(this.reply)));
      this.reply = event.type === 'reply' || event.type === 'answer' ? event.text.trim() : '';
      if (!omitted) this.line(...describeEvent(event));
    }
  }

  line(text: string, style?: Style): void {
    const line = `${styled(this.stream, text, style)}\n`;
    this.drawDraft('');
    if (this.held) this.held.push(line);
    else this.stream.write(line);
  }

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
