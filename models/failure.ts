// Decides what a failed request means. The SDKs' errors are read by shape, since a user's client has its own classes.

import { MAX } from '../contracts/rules/sizes';
import { clip, messageOf } from '../contracts/rules/text';
import type { Reply } from '../contracts/wire/model';
import { redactor } from '../util/redact';
import { ModelError } from './model';
import { isBadCall, isOutOfMoney, lacksCredentials, needsNewPrefix } from './quirks/complaints';
import { badCall, NO_TOKENS } from './reply';

interface SdkError {
  name?: string;
  status?: number;
  type?: string | null;
  /** Anthropic's name for the cause, and the blocks at fault. */
  errorCode?: string | null;
  details?: { paths?: unknown } | null;
  /** OpenAI's name for the cause. Local servers put a status here. */
  code?: string | number | null;
  /** OpenRouter's message is "Provider returned error", and its upstream's words are in `raw`. */
  error?: { metadata?: { raw?: unknown } };
  headers?: { get?(name: string): string | null };
  /** The AI SDK's names for the status and the headers, and the body that it could not read. */
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  cause?: unknown;
}

/** A failed request, in the same terms for every SDK. */
export interface RequestFailure {
  status: number | undefined;
  /** The cause, fit to be shown. */
  detail: string;
  /** All that the server said, codes included, for matching. */
  complaint: string;
  /** The parts of the request at fault, as in `messages.2.content.0`. */
  paths: string[];
  header(name: string): string | null | undefined;
}

// An error inside a stream comes after the 200, so only its type tells what it is.
const STATUS_OF_TYPE = new Map([
  ['invalid_request_error', 400],
  ['invalid_prompt', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
]);

/** `client` is the SDK client, whose credentials are kept out of the result. */
export function readFailure(thrown: unknown, client: object | undefined): RequestFailure {
  const error = Object(thrown) as SdkError;
  const { code, type, details } = error;
  // The SDKs say "Connection error." and keep the reason two causes down.
  const deeper = (Object(error.cause) as SdkError).cause ?? error.error?.metadata?.raw ?? error.responseBody;
  const said = clip(deeper ? `${messageOf(thrown)}: ${messageOf(deeper)}` : messageOf(thrown), 10 * MAX.errorChars);
  const inStream = typeof code === 'number' && code >= 400 ? code : STATUS_OF_TYPE.get(type ?? code?.toString() ?? '');
  return {
    status: error.status ?? error.statusCode ?? inStream,
    detail: clip(withoutSecrets(said, client), MAX.errorChars / 2),
    complaint: `${said} ${error.errorCode} ${code} ${type} ${error.name}`,
    paths: Array.isArray(details?.paths) ? details.paths.map(String) : [],
    header: (name) => error.headers?.get?.(name) ?? error.responseHeaders?.[name],
  };
}

/** The reply that a failure stands for, where the run can go on: after a bad call, or with a shorter conversation. */
export function asReply({ status, complaint, detail }: RequestFailure): Reply | undefined {
  // First, since the complaint quotes whatever the model wrote.
  if (isBadCall(complaint)) return badCall(detail, NO_TOKENS);
  // Of rate limits, only OpenAI's for a request larger than a whole minute's allowance is cured by no wait.
  const isFull = status === 429 ? /request too large for/i.test(complaint) : needsNewPrefix(complaint);
  return isFull || status === 413 ? { content: [], stop: 'full', detail, tokens: NO_TOKENS } : undefined;
}

/** `label` names the model, and `key` says where its API key comes from. */
export function asError(failure: RequestFailure, label: string, key: string): ModelError {
  const remedy = remedyFor(failure, key);
  if (remedy) return new ModelError(`${label}: ${remedy} The cause: ${failure.detail}`, { retryable: false });
  return new ModelError(`${label}: ${failure.detail}`, { retryable: true, retryAfterMs: retryAfter(failure.header) });
}

/** What the user has to do, or nothing when waiting may be enough. */
function remedyFor({ status, complaint, header }: RequestFailure, key: string): string | undefined {
  if (status === 402 || isOutOfMoney(complaint))
    return 'the account has reached its spend limit or quota. Raise the limit or add credit with the provider.';
  if (header('x-should-retry') === 'true') return undefined;
  if (status === 401 || (!status && lacksCredentials(complaint)))
    return `the API key is missing or was refused. Check ${key}.`;
  if (status === 403) return 'the API key may not do this. Check its permissions and its access to this model.';
  if (status === 404 || status === 410 || /model_(not_found|decommissioned)/.test(complaint))
    return `the model was not found. Check the model's id, and the base URL if one is set. If it is retired, ${REPLAN}`;
  if (complaint.includes('ERR_INVALID_URL')) return 'the base URL is no address. Correct it on the worker.';
  const passes =
    status === undefined || [408, 409, 424, 425, 429, 499].includes(status) || (status >= 500 && status !== 501);
  // llama.cpp answers 500 when it was started without tool calling.
  if (passes && !complaint.includes('--jinja')) return undefined;
  return "the request was refused as invalid. Change the model's options, the tools or the server as the cause says.";
}

const REPLAN = 'deploy the agent with another model, and move the run to it with `perdure replan RUN`.';

function retryAfter(header: RequestFailure['header']): number | undefined {
  const after = header('retry-after') ?? '';
  const readings = [Number(header('retry-after-ms')), Number(after) * 1000];
  if (/[a-z]/i.test(after)) readings.push(Date.parse(after) - Date.now());
  return readings.find((ms) => ms > 0 && Number.isFinite(ms));
}

/** Servers and proxies quote the key that they refuse, whole or in part. */
function withoutSecrets(text: string, client: object | undefined): string {
  const { apiKey, authToken } = Object(client) as Record<string, unknown>;
  const secrets = [apiKey, authToken].flatMap((each) => (typeof each === 'string' && each.length > 3 ? each : []));
  return redactor(secrets)(text).replace(
    /\b(sk-|AIza)[\w*.-]{6,}|(?<=Bearer )[\w.~+/=-]{8,}|(?<=:\/\/)[^\s/@]+(?=@)/g,
    '[redacted]',
  );
}

/** Refuses a key that is absent, or that no header could carry. `label` names the model. */
export function requireKey(key: string | undefined, variable: string, label: string): string {
  const trimmed = key?.trim();
  if (trimmed && /^[ -~]+$/.test(trimmed)) return trimmed;
  const problem = trimmed ? 'the API key holds a line break or a character outside ASCII' : 'there is no API key';
  throw new ModelError(`${label}: ${problem}. Set ${variable} on the worker, or pass apiKey or client.`, {
    retryable: false,
  });
}
