import type { RunEvent, RunResult } from '../../client';
import { describeEvent } from '../describe-event';
import { note, plain, print, type Style, toJson } from '../output';
import type { Screen } from '../progress';

/** Shows a conversation: the model's words on stdout as it writes them, and what its tools do on stderr. */
export class ChatView implements Screen {
  /** What has been written of the current reply. */
  private written = '';
  private lastReply = '';
  private held: (() => void)[] | undefined;
  /** The user's messages show only where the user has not just typed them. */
  showsMessages = false;

  show(event: RunEvent): void {
    this.whenFree(() => {
      switch (event.type) {
        case 'text':
          return this.write(event.text);
        case 'withdraw':
          return this.withdraw();
        case 'reply':
        case 'answer':
          return this.complete(event.text);
        case 'thinking':
        case 'arguments':
        case 'finished':
        case 'end':
          return;
        default:
          if (event.type !== 'message' || this.showsMessages) this.line(...describeEvent(event));
      }
    });
  }

  /** Adds what the events have not told. */
  end({ text, output }: RunResult): void {
    const answer = output === undefined ? text : toJson(output, 2);
    if (answer && answer.trim() !== this.lastReply.trim()) print(answer);
    this.lastReply = '';
  }

  line(text: string, style?: Style): void {
    this.whenFree(() => {
      if (this.written) note('');
      note(text, style);
    });
  }

  async holding(use: () => Promise<void>): Promise<void> {
    const held: (() => void)[] = [];
    this.held = held;
    await use().finally(() => {
      this.held = undefined;
      for (const show of held) show();
    });
  }

  private whenFree(show: () => void): void {
    if (this.held) this.held.push(show);
    else show();
  }

  private write(text: string): void {
    this.written += text;
    process.stdout.write(plain(text));
  }

  private complete(text: string): void {
    // Markup that a provider mixes into its stream is missing from the whole reply.
    if (!text.startsWith(this.written) && text.trim() !== this.written.trim()) this.withdraw();
    if (text.startsWith(this.written)) this.write(text.slice(this.written.length));
    if (this.written) print('');
    this.written = '';
    this.lastReply = text;
  }

  private withdraw(): void {
    if (!this.written) return;
    this.written = '';
    print('');
    note('(That text was withdrawn.)', 'yellow');
  }
}
