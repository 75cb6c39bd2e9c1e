import { createHash } from 'node:crypto';
import type addressparser from 'nodemailer/lib/addressparser';
import type MailComposer from 'nodemailer/lib/mail-composer';
import type * as Mime from 'nodemailer/lib/mime-funcs';
import { z } from 'zod';
import { defineTool } from '../../define/define';
import type { Tool } from '../../tool';
import { type BuiltinOptions, withOptions } from '../options';
import { deliver } from './deliver';
import { describeAllowed, recipient } from './recipient';
import { nodemailer, type SmtpOptions, toSmtpServer } from './smtp-server';

type Email = { to: string; subject: string; body: string };
type Receipt = { message_id: string; status: 'sent' };

export interface EmailToolOptions extends SmtpOptions, BuiltinOptions<Email> {
  /** The sender, as `agent@example.com` or `Support <agent@example.com>`. */
  from: string;
  /** The only recipients: addresses, and domains written as `@example.com`. Default: anyone. */
  allow?: string[];
}

const subject = z
  .string()
  .min(1, { abort: true })
  .max(200)
  .refine((text) => text.trim() !== '', 'must not be blank')
  .refine((text) => !/[\p{Cc}\p{Zl}\p{Zp}]/u.test(text), 'must be one line, without control characters');

const body = z
  .string()
  .max(1_000_000)
  .refine((text) => !text.includes('\0'), 'must not hold a NUL character');

const describe = (from: string, allow: string[] | undefined): string =>
  `Send one plain-text email from ${from} to one recipient, with no copies or attachments. It cannot be recalled.
${allow ? describeAllowed(allow) : 'It can send to any address.'}
The status "sent" means that the mail server accepted it. If the outcome is unknown it may have gone out, so do not send it again.
Example: {"to": "ada@example.com", "subject": "Your refund", "body": "Hello Ada,\\n\\nYour refund is on its way."}`;

/** `send_email`: a run-once tool that sends plain text over SMTP. It needs the package `nodemailer`. */
export function emailTool(settings: EmailToolOptions): Tool<Email, Receipt> {
  const { url, host, port, auth, secure, requireTLS, ignoreTLS, tls, from, allow, ...options } = settings;
  const server = toSmtpServer({ url, host, port, auth, secure, requireTLS, ignoreTLS, tls });
  const sender = readSender(from);
  const to = recipient(allow);
  const Composer = nodemailer<typeof MailComposer>('mail-composer');

  const tool: Tool<Email, Receipt> = defineTool({
    ...withOptions({ name: 'send_email', description: describe(sender.address, allow), effect: 'once' }, options),
    input: z.object({
      to: to.describe('One email address.'),
      subject: subject.describe('One line.'),
      body: body.describe('Plain text.'),
    }),
    output: z.object({ message_id: z.string(), status: z.literal('sent') }),
    async run({ to, subject, body }, { idempotencyKey, signal }) {
      // The same for every attempt, so that a call with an unknown outcome can be found in the server's log.
      const id = createHash('sha256').update(idempotencyKey).digest('hex').slice(0, 32);
      const messageId = `<${id}@${sender.address.split('@').at(-1)}>`;
      // Amazon SES replaces the Message-ID, and keeps other headers.
      const headers = { 'X-Perdure-Message-Id': messageId };
      const mail = { from: sender, to, subject: verbatim(subject), text: body, messageId, headers };
      const message = await new Composer(mail).compile().build();
      const accepted = await deliver(
        server,
        { from: sender.address, to, message, patienceMs: tool.policy.timeout / 2 },
        signal,
      );
      // SES answers with the id that it gave the message.
      const own = /^250 Ok ([\da-f]{16}(-[\da-f]+){6})$/.exec(accepted)?.[1];
      return { message_id: own ?? messageId, status: 'sent' as const };
    },
  });
  return tool;
}

/** A reader would decode `=?…?=` in a subject, into text that nobody checked or approved. Encoded once more, it stays. */
function verbatim(subject: string): string {
  return subject.includes('=?') ? nodemailer<typeof Mime>('mime-funcs').encodeWord(subject, 'B', 52) : subject;
}

function readSender(from: string): { name: string; address: string } {
  const [first, second] = nodemailer<typeof addressparser>('addressparser')(from, { flatten: true });
  if (first && !second && /^[^\s@]+@[^\s@]+$/.test(first.address)) return first;
  throw new Error(`emailTool: from must be one address, such as 'agent@example.com' or 'Support <agent@example.com>'.`);
}
