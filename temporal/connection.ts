import { readFileSync } from 'node:fs';
import type { TLSConfig } from '@temporalio/client';

/**
 * Each option overrides its variable, and an empty variable counts as unset. `TEMPORAL_GRPC_META_X_TEAM` sends the
 * header `x-team`. `temporal.toml` profiles are not read.
 */
export interface ConnectionOptions {
  /**
   * `host:port`. Default: TEMPORAL_ADDRESS, else the project's embedded server if it is running, else `127.0.0.1:7233`.
   */
  address?: string;
  /** Default: TEMPORAL_NAMESPACE, or else `default`. */
  namespace?: string;
  /**
   * Default: TEMPORAL_TLS, or else on when there is an API key or one of TEMPORAL_TLS_CLIENT_CERT_PATH,
   * TEMPORAL_TLS_CLIENT_KEY_PATH, TEMPORAL_TLS_SERVER_CA_CERT_PATH and TEMPORAL_TLS_SERVER_NAME. Each `_PATH` has a
   * `_DATA` twin for the PEM text. An object replaces them all. TEMPORAL_TLS_DISABLE_HOST_VERIFICATION is refused.
   */
  tls?: boolean | TLSConfig;
  /** Default: TEMPORAL_API_KEY. */
  apiKey?: string;
}

/** Suits both `Connection.connect` and `NativeConnection.connect`. */
export interface ResolvedConnection {
  address: string;
  namespace: string;
  tls: boolean | TLSConfig;
  apiKey: string | undefined;
  metadata: Record<string, string>;
}

type Env = Record<string, string | undefined>;

const META = 'TEMPORAL_GRPC_META_';
const HEADER_VALUE = /^[ -~]*$/;

/** An empty variable counts as unset, since that is how compose and CI systems pass on one that is. */
export function resolveConnection(options: ConnectionOptions = {}, env: Env = process.env): ResolvedConnection {
  const address = options.address || env.TEMPORAL_ADDRESS || '127.0.0.1:7233';
  if (/[/@\s]/.test(address)) {
    throw new Error(
      'The Temporal address must be host:port, with no scheme, user or path. For TLS, set TEMPORAL_TLS=true.',
    );
  }
  const namespace = options.namespace || env.TEMPORAL_NAMESPACE || 'default';
  const apiKey = (options.apiKey || env.TEMPORAL_API_KEY)?.trim() || undefined;
  // The gRPC library's own error would quote the key.
  if (apiKey && !HEADER_VALUE.test(apiKey)) {
    throw new Error('The Temporal API key holds a line break or a character outside ASCII. Copy it again.');
  }
  const metadata = metadataFrom(env);
  // Temporal Cloud routes a call made with an API key by this header.
  if (apiKey) metadata['temporal-namespace'] ??= namespace;
  return { address, namespace, tls: resolveTls(options.tls, env, apiKey !== undefined), apiKey, metadata };
}

function resolveTls(option: ConnectionOptions['tls'], env: Env, hasApiKey: boolean): boolean | TLSConfig {
  if (typeof option === 'object') return option;
  const wanted = option ?? flag(env, 'TEMPORAL_TLS');
  if (wanted === false) return false;
  if (flag(env, 'TEMPORAL_TLS_DISABLE_HOST_VERIFICATION')) {
    throw new Error(
      "Temporal's TypeScript SDK always checks the server's name. Unset TEMPORAL_TLS_DISABLE_HOST_VERIFICATION, " +
        'and set TEMPORAL_TLS_SERVER_NAME to the name in its certificate.',
    );
  }
  const crt = pem(env, 'TEMPORAL_TLS_CLIENT_CERT');
  const key = pem(env, 'TEMPORAL_TLS_CLIENT_KEY');
  if (!crt !== !key) {
    const missing = `TEMPORAL_TLS_CLIENT_${crt ? 'KEY' : 'CERT'}`;
    throw new Error(`Mutual TLS needs a certificate and its key. Set ${missing}_PATH or ${missing}_DATA too.`);
  }
  const config: TLSConfig = {
    serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME || undefined,
    serverRootCACertificate: pem(env, 'TEMPORAL_TLS_SERVER_CA_CERT'),
    clientCertPair: crt && key && { crt, key },
  };
  return Object.values(config).some(Boolean) ? config : (wanted ?? hasApiKey);
}

function pem(env: Env, name: string): Uint8Array | undefined {
  const path = env[`${name}_PATH`];
  const data = env[`${name}_DATA`];
  if (path && data) throw new Error(`Both ${name}_PATH and ${name}_DATA are set. Unset one.`);
  if (!path) return data ? Buffer.from(data) : undefined;
  try {
    return readFileSync(path);
  } catch (error) {
    // Without the path, which may be a key pasted into the wrong variable.
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(`${name}_PATH must name a readable file (${code}). PEM text itself goes in ${name}_DATA.`);
  }
}

function flag(env: Env, name: string): boolean | undefined {
  const value = env[name]?.toLowerCase();
  if (!value) return undefined;
  if (!['true', '1', 'false', '0'].includes(value)) throw new Error(`${name} must be true or false.`);
  return value === 'true' || value === '1';
}

function metadataFrom(env: Env): Record<string, string> {
  const metadata: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (!name.startsWith(META) || !value) continue;
    if (!HEADER_VALUE.test(value)) throw new Error(`${name} becomes a header, so it must be one line of ASCII.`);
    metadata[name.slice(META.length).toLowerCase().replaceAll('_', '-')] = value;
  }
  return metadata;
}

export function unreachable(address: string, cause: string): Error {
  const reason = cause.replace(/\s+/g, ' ').slice(0, 200);
  return new Error(
    `Could not connect to Temporal at ${address} (${reason}). Start a server with "perdure dev", or check ` +
      'TEMPORAL_ADDRESS and the TLS and API key settings.',
  );
}
