import { Store } from '../store';
import { isRefused, token } from './token';

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when no answer came. */
    readonly status: number,
  ) {
    super(message);
  }
}

/** The latest request got no answer. */
export const isOffline = new Store(false);

export const runPath = (id: string, ...rest: string[]): string =>
  ['runs', id, ...rest].map(encodeURIComponent).join('/');

/** Gives a response that is a success, or throws an `ApiError`. `path` is relative to `api/`. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.value;
  const headers = { ...init.headers, ...(sent && { authorization: `Bearer ${sent}` }) };
  const response = await fetch(`api/${path}`, { ...init, headers, cache: 'no-store' }).catch((error) => {
    if (init.signal?.aborted) throw error;
    isOffline.set(true);
    throw new ApiError('The server cannot be reached.', 0);
  });
  isOffline.set(false);
  if (response.ok) return response;
  if (response.status === 401 && sent === token.value) isRefused.set(true);
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error?.message ?? `The server answered ${response.status}.`, response.status);
}

export async function get<Answer>(path: string, signal?: AbortSignal): Promise<Answer> {
  return (await request(path, { signal })).json();
}

/** Counts the changes that this page has asked for. Whatever is on show is read again after each. */
export const changes = new Store(0);

export async function post<Answer = unknown>(path: string, body: object = {}): Promise<Answer> {
  const headers = { 'content-type': 'application/json' };
  const text = await (await request(path, { method: 'POST', headers, body: JSON.stringify(body) })).text();
  return text ? JSON.parse(text) : (undefined as Answer);
}

/** `crypto.randomUUID` is missing on a page that came over plain HTTP from another machine. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
