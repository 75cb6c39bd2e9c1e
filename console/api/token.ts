import { address } from '../route';
import { Store, savedStore } from '../store';

export const token = savedStore('perdure.token');

/** The server answered 401 to the present token. */
export const isRefused = new Store(false);
token.subscribe(() => isRefused.set(false));

/** Moves the token of `#token=…` out of the address, which can then be shared. */
export function takeTokenFromAddress(): void {
  if (!location.hash.startsWith('#token=')) return;
  token.set(new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token') ?? '');
  history.replaceState(null, '', '#/runs');
  address.set(location.hash);
}
