// Decides what a failed request means. Both SDKs' errors are read by shape, since a user's client has its own classes.

import type { ModelSpec, Reply } from '../contracts/model';
import { redactor } from '../contracts/redact';
import { MAX } from '../contracts/sizes';
import { clip, messageOf } from '../contracts/text';
import { isModelError, ModelError } from './model';
import { labelOf } from './options';

interface SdkError {
  name?: string;
  status?: number;
  type?: string | null;
  /** Anthropic's name for the cause. */
  errorCode?: string | null;
  /** OpenAI's name for the cause. Local servers put a status here. */
  code?: string | number | null;
  headers?: { get?(name: string): string | null };
  cause?: unknown;
}

export interface Connection {
  spec: ModelSpec;
  keyVariable: string;
  /** The SDK client, whose credentials are kept out of messages. */
  client: object | undefined;
}

// An error inside a stream comes after the 200, so only its type tells what it is.
const STATUS_OF_TYPE = new Map([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
]);

const NEEDS_NEW_PREFIX = [
  /(prompt|input) (is )?too long|bound to a different conversation|too much media|many-image/i,
  /context_length_exceeded|exceed_context_size|request_json_values_limit|request_body_too_large/,
  /exceed\w* (the )?(\w+ )?context (limit|length|size|window)|context size has been exceeded/i,
  /maximum (context|model) length/i,
  // OpenAI's 429 for one request that is larger than a whole minute's allowance, which no wait cures.
  /request too large for/i,
];
// A user's own client finds this out before it sends anything.
const NO_CREDENTIALS = /^Credentials(Provider)?Error|Could not (load|resolve) [\w ]*(credentials|authentication)/;
const OUT_OF_MONEY = /spend_limit|insufficient_quota|billing_hard_limit|credit balance|API usage limits/i;

/** Answers `full` for a conversation that the provider will not take, and throws a `ModelError` for the rest. */
export function explainFailure(thrown: unknown, connection: Connection): Reply {
  if (isModelError(thrown)) throw thrown;
  const error = Object(thrown) as SdkError;
  const status = error.status ?? statusInStream(error);
  const said = describe(error, thrown);
  const evidence = `${said} ${error.errorCode} ${error.code} ${error.type}`;
  const detail = clip(withoutSecrets(said, connection.client), MAX.errorChars / 2);
  if (status === 413 || NEEDS_NEW_PREFIX.some((pattern) => pattern.test(evidence)))
    return { content: [], stop: 'full', detail, tokens: { input: 0, output: 0 } };

  const label = labelOf(connection.spec);
  const remedy = remedyFor(error, status, evidence, connection.keyVariable);
  if (remedy) throw new ModelError(`${label}: ${remedy} The cause: ${detail}`, { retryable: false });
  throw new ModelError(`${label}: ${detail}`, { retryable: true, retryAfterMs: retryAfter(error) });
}

/** What the user has to do, or nothing when waiting may be enough. */
function remedyFor(error: SdkError, status: number | undefined, evidence: string, key: string): string | undefined {
  if (status === 402 || OUT_OF_MONEY.test(evidence))
    return 'the account has reached its spend limit or quota. Raise the limit or add credit with the provider.';
  if (error.headers?.get?.('x-should-retry') === 'true') return undefined;
  if (status === 401 || (!status && NO_CREDENTIALS.test(`${error.name} ${evidence}`)))
    return `the API key is missing or was refused. Check ${key} on the worker, or the apiKey or client option.`;
  if (status === 403) return 'the API key may not do this. Check its permissions and its access to this model.';
  if (status === 404) return "the model was not found. Check the model's id, and the base URL if one is set.";
  if (error.code === 'ERR_INVALID_URL') return 'the base URL is no address. Correct it on the worker.';
  const passes =
    status === undefined || [408, 409, 425, 429, 499].includes(status) || (status >= 500 && status !== 501);
  // llama.cpp answers 500 when it was started without tool calling.
  if (passes && !evidence.includes('--jinja')) return undefined;
  return "the request was refused as invalid. Change the model's options, the tools or the server as the cause says.";
}

function statusInStream({ code, type }: SdkError): number | undefined {
  return typeof code === 'number' && code >= 400 ? code : STATUS_OF_TYPE.get(type ?? '');
}

/** The SDKs say "Connection error." and keep the reason two causes down. */
function describe({ cause }: SdkError, thrown: unknown): string {
  const text = messageOf(thrown);
  const root = (Object(cause) as SdkError).cause;
  return root ? `${text}: ${messageOf(root)}` : text;
}

function retryAfter({ headers }: SdkError): number | undefined {
  const after = headers?.get?.('retry-after') ?? '';
  const readings = [Number(headers?.get?.('retry-after-ms')), Number(after) * 1000];
  if (/[a-z]/i.test(after)) readings.push(Date.parse(after) - Date.now());
  return readings.find((ms) => ms > 0 && Number.isFinite(ms));
}

/** Servers and proxies quote the key that they refuse, whole or in part. */
function withoutSecrets(text: string, client: object | undefined): string {
  const { apiKey, authToken } = Object(client) as Record<string, unknown>;
  const secrets = [apiKey, authToken].flatMap((each) => (typeof each === 'string' && each.length > 3 ? each : []));
  return redactor(secrets)(text).replace(
    /\bsk-[\w*.-]{6,}|(?<=Bearer )[\w.~+/=-]{8,}|(?<=:\/\/)[^\s/@]+(?=@)/g,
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
