import { refuseUnknownSettings } from './options';
import { within } from './within';

/** The options of `sharedResource`. */
export interface SharedResourceOptions<Value> {
  /** Called at the first `get`, and so never by a command that only reads the config. */
  open(): Value | Promise<Value>;
  /** Called once the last worker of the process has drained. It gets 10 s. */
  close?(value: Value): unknown;
}

/** What `sharedResource` gives. */
export interface SharedResource<Value> {
  /** The one open value. If opening fails, the next `get` tries again. */
  get(): Promise<Value>;
  /** Closes it now, as a test without a worker should. A later `get` opens it again. */
  close(): Promise<void>;
}

const CLOSE_MS = 10_000;

// On the global object, since a config can load a second copy of this package.
const KEY = Symbol.for('perdure.sharedResources');
const globals = globalThis as { [KEY]?: { holders: number; open: Set<SharedResource<unknown>> } };
globals[KEY] ??= { holders: 0, open: new Set() };
const registry = globals[KEY];

/** Something that the tools of one process share, such as a pool of database connections. */
export function sharedResource<Value>(options: SharedResourceOptions<Value>): SharedResource<Value> {
  refuseUnknownSettings(options, ['open', 'close'], 'sharedResource');
  if (typeof options.open !== 'function' || typeof (options.close ?? options.open) !== 'function')
    throw new Error('sharedResource takes functions, as in { open: () => new Pool(), close: (pool) => pool.end() }.');
  let opening: Promise<Value> | undefined;
  const open = async (): Promise<Value> => {
    const value = await options.open();
    // Only now, so that it is closed before any resource that its `open` used.
    registry.open.add(resource);
    return value;
  };
  const resource: SharedResource<Value> = {
    get() {
      opening ??= open().catch((error: unknown) => {
        opening = undefined;
        throw error;
      });
      return opening;
    },
    async close() {
      const closing = opening;
      opening = undefined;
      await closing?.then(
        (value) => {
          registry.open.delete(resource);
          return options.close?.(value);
        },
        () => {},
      );
    },
  };
  return resource;
}

/** Keeps shared resources open until the function that it gives is called. The last holder closes them, newest first. */
export function holdSharedResources(): (onError: (error: unknown) => void) => Promise<void> {
  registry.holders++;
  return async (onError) => {
    if (--registry.holders) return;
    for (const resource of [...registry.open].reverse()) await within(CLOSE_MS, resource.close()).catch(onError);
  };
}
