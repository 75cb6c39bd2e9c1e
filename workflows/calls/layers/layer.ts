import type { Attempted } from '../../../contracts/rules/attempts';
import type { Run } from '../../run/run';
import type { ReadyCall } from '../tool-call';

/** Resolves to `undefined` when the call has changed, and must start over from the first layer. */
export type Next = () => Promise<Attempted | undefined>;

/**
 * A stage that wraps one call. It answers the call itself, or calls `next`. It holds no state.
 * Each `await` can reorder parallel calls, so for an earlier revision a new layer must return `next()` and not be async.
 */
export type Layer = (run: Run, call: ReadyCall, next: Next) => ReturnType<Next>;
