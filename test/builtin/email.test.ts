import { emailTool } from '../../tools/builtin';
import { isToolError } from '../../tools/tool-error';
import { type Smtp, startSmtp } from '../support/smtp';
import { until } from '../support/until';
import { call, refusal } from './call';

const email = { to: 'ada@example.com', subject: 'Hello', body: 'Text' };
const from = 'Support <agent@example.org>';
let smtp: Smtp;
const tool = (options = {}) => emailTool({ url: smtp.url, from, ...options });
const restart = async (options: object) => {
  await smtp.stop();
  smtp = await startSmtp(options);
};
const verdict = (sending: Promise<unknown>) =>
  sending.then(
    () => 'sent',
    (error) => (isToolError(error) ? (error.retryable ? 'retry' : 'terminal') : 'unknown'),
  );

beforeEach(async () => {
  smtp = await startSmtp();
});
afterEach(() => smtp.stop());

test('delivers one message, with an id that depends only on the idempotency key', async () => {
  const results = [];
  for (const idempotencyKey of ['a\r\nBcc: b', 'a\r\nBcc: b', 'c'])
    results.push(await call(tool(), email, { idempotencyKey }));
  expect(results[0]).toEqual({ message_id: smtp.received[0].mail.messageId, status: 'sent' });
  expect(results[1]).toEqual(results[0]);
  expect(results[2]).not.toEqual(results[0]);
  expect(smtp.received[0]).toMatchObject({ from: 'agent@example.org', to: [email.to], mail: { subject: 'Hello' } });
  expect(tool().policy.effect).toBe('once');
});

test.each([
  ['Größe 日本語 🎉', 'naïve 🎉'],
  ['=?utf-8?Q?a=0D=0ABcc:_eve@example.com?=', 'Bcc: eve@example.com\n\n<b>text</b>'],
  ['x'.repeat(200), 'y'.repeat(5000)],
  ['Dots', 'a\n.\nMAIL FROM:<eve@example.com>\n..\nb'],
])('subject and body stay text: %#', async (subject, body) => {
  await call(tool(), { ...email, subject, body });
  expect(smtp.received).toMatchObject([{ to: [email.to], mail: { subject, html: false } }]);
  expect(smtp.received[0].mail.text.trimEnd()).toBe(body);
});

test('no bare line ending reaches the server, which could read it as the end of the data', async () => {
  await call(tool(), { ...email, body: 'a\r.\rb\n.\r\nc' });
  expect(smtp.received[0].raw).not.toMatch(/\r(?!\n)|(?<!\r)\n/);
});

test.each([
  ['to', 'ada@example.com, eve@example.com'],
  ['to', 'ada@example.com\r\nBcc: eve@example.com'],
  ['to', 'ada@example.com\n'],
  ['to', 'Ada <ada@example.com>'],
  ['to', '"eve@example.net"@example.com'],
  ['to', 'eve%example.net@example.com'],
  ['to', 'group:eve@example.com;'],
  ['subject', 'Hi\r\nBcc: eve@example.com'],
  ['subject', 'Hi\u2028there'],
  ['subject', ''],
  ['subject', '  '],
  ['subject', 'x'.repeat(201)],
  ['body', 'a\0b'],
])('refuses %s %j', async (field, value) => {
  expect(await refusal(tool(), { ...email, [field]: value })).toMatch(new RegExp(`^${field}: `));
});

test('allows only the listed addresses and domains', async () => {
  const limited = tool({ allow: ['Ada@example.com', '@example.org'] });
  for (const to of ['ADA@example.com', 'bob@Example.org']) expect(await refusal(limited, { ...email, to })).toBe('');
  for (const to of ['eve@example.com', 'bob@sub.example.org', 'bob@myexample.org', 'bob@example.org.example.net'])
    expect(await refusal(limited, { ...email, to })).toContain('only to: Ada@example.com, any address at example.org');
});

test.each([
  ['connect', 421, 'retry', 0],
  ['connect', 554, 'terminal', 0],
  ['connect', 'drop', 'retry', 0],
  ['sender', 451, 'retry', 0],
  ['sender', 553, 'terminal', 0],
  ['recipient', 451, 'retry', 0],
  ['recipient', 550, 'terminal', 0],
  ['recipient', 'drop', 'retry', 0],
  ['recipient', 'stall', 'retry', 0],
  ['data', 421, 'retry', 0],
  ['data', 451, 'retry', 0],
  ['data', 554, 'terminal', 0],
  ['data', 'drop', 'unknown', 1],
] as const)('at %s, %s means %s', async (stage, fault, expected, delivered) => {
  smtp.failOnce(stage, fault);
  expect(await verdict(call(tool(fault === 'stall' ? { timeout: '1s' } : {}), email))).toBe(expected);
  expect(smtp.received).toHaveLength(delivered);
});

test('a server that is down is retried', async () => {
  await smtp.stop();
  expect(await verdict(call(tool(), email))).toBe('retry');
});

test('a message over the size that the server announces is terminal', async () => {
  await restart({ size: 100 });
  expect(await verdict(call(tool(), email))).toBe('terminal');
});

test('cancelling sends nothing before the data, and is unknown after it', async () => {
  expect(await verdict(call(tool(), email, { signal: AbortSignal.abort() }))).toBe('retry');
  smtp.failOnce('data', 'stall');
  const cancel = new AbortController();
  const sending = verdict(call(tool(), email, { signal: cancel.signal }));
  await until(() => smtp.received.length);
  cancel.abort();
  expect(await sending).toBe('unknown');
  expect(smtp.received).toHaveLength(1);
});

test('logs in, and keeps a wrong password out of the error', async () => {
  await restart({
    authOptional: false,
    onAuth: ({ password }, _session, done) =>
      done(password === 'p@ss' ? null : new Error(`No: ${password}`), { user: 1 }),
  });
  expect(await verdict(call(tool({ url: `smtp://me:p%40ss@127.0.0.1:${smtp.port}` }), email))).toBe('sent');
  await expect(call(tool({ auth: { user: 'me', pass: 'hunter2' } }), email)).rejects.toMatchObject({
    retryable: false,
    message: expect.stringMatching(/535 No: \[redacted\]$/),
  });
});

test('checks the certificate, and can insist on TLS', async () => {
  expect(await verdict(call(tool({ requireTLS: true }), email))).toBe('terminal');
  await restart({ disabledCommands: [], logger: false });
  await expect(call(tool(), email)).rejects.toThrow(/not sent.*certificate/);
  expect(await verdict(call(tool({ requireTLS: true, tls: { rejectUnauthorized: false } }), email))).toBe('sent');
});

test.each([
  [{ url: undefined }, 'give url or host'],
  [{ url: 'smtp://me:hun/ter2@127.0.0.1' }, 'percent-encoded'],
  [{ from: 'a@example.com, b@example.com' }, 'from must be one address'],
  [{ from: undefined }, 'from must be one address'],
  [{ allow: [] }, 'allow must list'],
  [{ allow: ['example.com'] }, 'allow must list'],
  [{ auth: { user: 'me' } }, 'both a user and a password'],
  [{ alow: ['@example.com'] }, 'alow'],
])('refuses the settings %j', (options, message) => {
  expect(() => tool(options)).toThrow(message);
});

test('takes a name, more description, a policy and approval', async () => {
  const custom = tool({
    name: 'notify',
    description: 'Sign as Sam.',
    retry: { maximumAttempts: 7 },
    needsApproval: true,
  });
  expect(custom).toMatchObject({ name: 'notify', policy: { effect: 'once', retry: { maximumAttempts: 7 } } });
  expect(custom.description).toBe(`${tool().description}\n\nSign as Sam.`);
  expect(await custom.needsApproval(email, { context: {} })).toBe(true);
});
