import { Readable } from 'node:stream';
import type SmtpConnection from 'nodemailer/lib/smtp-connection';
import { messageOf } from '../../../contracts/rules/text';
import { redactor } from '../../../util/redact';
import { ToolError } from '../../tool-error';
import { nodemailer, type SmtpServer } from './smtp-server';

export interface MailDelivery {
  from: string;
  to: string;
  message: Buffer;
  /** How long the server gets to become ready for the message. */
  patienceMs: number;
}

/**
 * Hands one message to the server, and gives its answer. A `ToolError` means that the server did not take it, and any other throw that it
 * may have. nodemailer's transport cannot tell those apart, so this drives its connection.
 */
export async function deliver(server: SmtpServer, delivery: MailDelivery, signal: AbortSignal): Promise<string> {
  const { from, to, message, patienceMs } = delivery;
  const connection = new (nodemailer<typeof SmtpConnection>('smtp-connection'))(server);
  let handedOver = false;
  let fail = (_error: unknown): void => {};
  const abort = (): void => fail(signal.reason);
  // Giving up before the attempt times out keeps the knowledge that nothing was sent.
  const timer = setTimeout(() => fail(new Error('the server did not answer in time')), patienceMs);
  // The connection reads this only once the server has asked for the data.
  const data = new Readable({
    read() {
      handedOver = true;
      clearTimeout(timer);
      this.push(message);
      this.push(null);
    },
  });

  try {
    signal.throwIfAborted();
    const answer = await new Promise<string>((resolve, reject) => {
      fail = reject;
      signal.addEventListener('abort', abort);
      connection.on('error', reject);
      // A turn later, so that an error with the server's own words comes first.
      connection.on('end', () => setImmediate(reject, new Error('the server closed the connection')));
      const then = (next: () => void) => (error?: Error | null) => (error ? reject(error) : next());
      const send = (): void =>
        connection.send({ from, to: [to], size: message.length }, data, (error, sent) =>
          error ? reject(error) : resolve(sent?.response ?? ''),
        );
      const login = (): void => connection.login({ ...server.auth }, then(send));
      connection.connect(then(() => (server.auth && connection.allowsAuth ? login() : send())));
    });
    connection.quit();
    return answer;
  } catch (error) {
    const { responseCode = 0, code } = Object(error) as { responseCode?: number; code?: string };
    const reason = redactor([server.auth?.pass])(messageOf(error));
    const refused = responseCode >= 400 && responseCode < 600;
    if (handedOver && !refused)
      throw new Error(`The email was sent to the mail server, which did not confirm it: ${reason}`);
    // Without a reply, EMESSAGE is a message over the size that the server announced.
    const retryable = refused ? responseCode < 500 : code !== 'EMESSAGE';
    throw new ToolError(`The email was not sent: ${reason}`, { retryable });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
    connection.close();
  }
}
