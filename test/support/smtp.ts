import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

type Stage = 'connect' | 'sender' | 'recipient' | 'data';

/** A reply code, or `drop` to cut the connection, or `stall` to stay silent. */
type Fault = number | 'drop' | 'stall';

export type Smtp = Awaited<ReturnType<typeof startSmtp>>;

/** A real SMTP server on loopback. `options` go to smtp-server. */
export async function startSmtp(options = {}) {
  const received: { from: string; to: string[]; raw: string; mail: Awaited<ReturnType<typeof simpleParser>> }[] = [];
  const faults: { stage: Stage; fault: Fault }[] = [];
  const sockets = new Set<Socket>();
  const hangUp = () => {
    for (const socket of sockets) socket.destroy();
  };
  const nextFault = (stage: Stage) => (faults[0]?.stage === stage ? faults.shift()?.fault : undefined);
  const answer = (fault: Fault | undefined, done: (error?: Error) => void) => {
    if (fault === 'drop') hangUp();
    else if (typeof fault === 'number') done(Object.assign(new Error('Refused by the test'), { responseCode: fault }));
    else if (!fault) done();
  };

  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onConnect: (_session, done) => answer(nextFault('connect'), done),
    onMailFrom: (_address, _session, done) => answer(nextFault('sender'), done),
    onRcptTo: (_address, _session, done) => answer(nextFault('recipient'), done),
    async onData(stream, { envelope }, done) {
      const raw = await buffer(stream);
      const fault = nextFault('data');
      // A server that goes quiet has the message all the same.
      if (typeof fault !== 'number') {
        const to = envelope.rcptTo.map(({ address }) => address);
        received.push({ from: envelope.mailFrom.address, to, raw: raw.toString(), mail: await simpleParser(raw) });
      }
      answer(fault, done);
    },
    ...options,
  });
  server.on('error', () => {});
  server.server.on('connection', (socket: Socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.server.address() as AddressInfo;

  return {
    port,
    url: `smtp://127.0.0.1:${port}`,
    received,
    /** Fails the next session that reaches `stage`. For `data`, that is after the whole message has arrived. */
    failOnce: (stage: Stage, fault: Fault) => void faults.push({ stage, fault }),
    async stop() {
      hangUp();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
