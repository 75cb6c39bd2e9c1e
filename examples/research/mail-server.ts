import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { SMTPServer } from 'smtp-server';
import { DATA } from './sample-data';

export const OUTBOX = join(DATA, 'outbox');

export interface MailServer {
  url: string;
  /** The file of each message that this server took. */
  received: string[];
  /** The reply to each attempt that it refused. */
  refusals: string[];
  close(): Promise<void>;
}

/** A real SMTP server on loopback, which saves each message in `OUTBOX` and passes none on. */
export async function startMailServer({ refuseFirst = false } = {}): Promise<MailServer> {
  await mkdir(OUTBOX, { recursive: true });
  const received: string[] = [];
  const refusals: string[] = [];
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1000,
    onRcptTo(_address, _session, done) {
      if (!refuseFirst || refusals.length) return done();
      const busy = Object.assign(new Error('Busy, try again later'), { responseCode: 451 });
      refusals.push(`${busy.responseCode} ${busy.message}`);
      done(busy);
    },
    onData(message, _session, done) {
      const file = join(OUTBOX, `${randomUUID()}.eml`);
      writeFile(file, message).then(() => {
        received.push(file);
        done();
      }, done);
    },
  });
  // A sender that dies in mid-message resets its connection, which must not end this process.
  server.on('error', (error) => console.error(`The local mail server lost a connection: ${error.message}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.server.address() as AddressInfo;
  const close = (): Promise<void> => new Promise((done) => server.close(() => done()));
  return { url: `smtp://127.0.0.1:${port}`, received, refusals, close };
}
