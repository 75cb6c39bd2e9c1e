import type { ConnectionOptions } from 'node:tls';
import { loadPeer } from '../../../util/load-peer';
import { withoutUndefined } from '../../../util/options';

/** Where to send mail: `url`, or `host` with the rest. */
export interface SmtpOptions {
  /** `smtp://USER:PASSWORD@HOST:PORT`, or `smtps://` for TLS from the first byte. Other fields override it. */
  url?: string;
  host?: string;
  /** Default 587, or 465 when `secure`. */
  port?: number;
  auth?: { user: string; pass: string };
  /** TLS from the first byte. Otherwise STARTTLS is used when the server offers it. */
  secure?: boolean;
  /** Refuse a server without TLS. Default: true when a password would leave this machine. */
  requireTLS?: boolean;
  /** Never use STARTTLS. */
  ignoreTLS?: boolean;
  /** For Node's TLS, such as `ca` for a private authority. */
  tls?: ConnectionOptions;
}

export type SmtpServer = Omit<SmtpOptions, 'url'>;

/** Loads a part of nodemailer. */
export function nodemailer<Module>(part: string): Module {
  return loadPeer<Module>(`nodemailer/lib/${part}`, 'emailTool', 'nodemailer');
}

export function toSmtpServer({ url, ...fields }: SmtpOptions): SmtpServer {
  const { parseConnectionUrl } = nodemailer<{ parseConnectionUrl(url?: string): SmtpServer }>('shared');
  // Checked first, because a parser's error would quote the password.
  if (url !== undefined && !(/^smtps?:\/\/[^/?#]+\/?(\?[^@]*)?$/.test(url) && URL.canParse(url)))
    throw new Error('emailTool: write url as smtp://USER:PASSWORD@HOST:PORT, with special characters percent-encoded.');
  const server: SmtpServer = { ...parseConnectionUrl(url), ...withoutUndefined(fields) };
  const { host, port = 587, auth, ignoreTLS } = server;
  if (!host) throw new Error('emailTool: give url or host. There is no default mail server.');
  if (!Number.isInteger(port) || port < 1 || port > 65_535) throw new Error('emailTool: port must be from 1 to 65535.');
  if (auth && !(auth.user && auth.pass)) throw new Error('emailTool: a login needs both a user and a password.');
  const isLocal = /^(localhost|127(\.\d+){3}|::1)$/.test(host);
  return { requireTLS: Boolean(auth) && !isLocal && !ignoreTLS, ...server };
}
