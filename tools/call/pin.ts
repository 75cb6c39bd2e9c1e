// A schema can generate a default, or ask a database. So a call is parsed once, and what came out is kept as its
// difference from the written arguments.
import type { Json } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import type { PinEdit, PinnedValue } from '../../contracts/wire/pin';
import { valueAt } from '../schema/faults';

type Container = Record<string, unknown>;

const isPlain = (value: unknown): value is Container =>
  Object.prototype.toString.call(value) === '[object Object]' && isRootPrototype(Object.getPrototypeOf(value));
/** By its place in the chain, since a test runner or a config loader may have an `Object` of its own. */
const isRootPrototype = (prototype: unknown): boolean => !prototype || !Object.getPrototypeOf(prototype);
const kindOf = (value: unknown): string => (isPlain(value) ? 'Plain' : String(Object(value).constructor?.name));
const own = (container: unknown, key: string): unknown =>
  Object.hasOwn(Object(container), key) ? (container as Container)[key] : undefined;

/** The edits that turn `written` into `parsed`. */
export function editsBetween(written: unknown, parsed: unknown, path: string[] = []): PinEdit[] {
  if (Object.is(written, parsed)) return [];
  const areLists = Array.isArray(written) && kindOf(parsed) === 'Array' && written.length === (parsed as []).length;
  if (areLists || (isPlain(parsed) && isPlain(written))) {
    const keys = new Set([...Object.keys(written as Container), ...Object.keys(parsed as Container)]);
    return [...keys].flatMap((key): PinEdit[] =>
      Object.hasOwn(parsed as Container, key)
        ? editsBetween(own(written, key), own(parsed, key), [...path, key])
        : [{ path: [...path, key], absent: true }],
    );
  }
  try {
    return [{ path, value: encode(parsed, MAX.depth) }];
  } catch {
    return [{ path, opaque: true }];
  }
}

/** Throws for a value that cannot be made again from data. */
function encode(value: unknown, depth: number): PinnedValue {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number')
    return Object.is(value, -0) ? ['number', '-0'] : Number.isFinite(value) ? value : ['number', String(value)];
  if (value === undefined) return ['undefined', null];
  if (typeof value === 'bigint') return ['bigint', String(value)];
  if (!depth) throw new Error('It nests too deeply.');
  const all = (items: Iterable<unknown>): Json => [...items].map((item) => encode(item, depth - 1));
  const encoders: Record<string, (value: never) => PinnedValue> = {
    Array: (list: unknown[]) => ['array', all(list)],
    Plain: (object: Container) => ['object', all(Object.entries(object))],
    Set: (set: Set<unknown>) => ['set', all(set)],
    Map: (map: Map<unknown, unknown>) => ['map', all(map)],
    Date: (date: Date) => ['date', encode(date.getTime(), 0)],
    URL: (url: URL) => ['url', url.href],
    Buffer: (bytes: Buffer) => ['buffer', bytes.toString('base64')],
    Uint8Array: (bytes: Uint8Array) => ['bytes', Buffer.from(bytes).toString('base64')],
  };
  const encoder = own(encoders, kindOf(value)) as (typeof encoders)[string] | undefined;
  if (!encoder) throw new Error('It is no data.');
  return encoder(value as never);
}

function decode(pinned: PinnedValue): unknown {
  if (!Array.isArray(pinned)) return pinned;
  const [kind, contents] = pinned;
  const items = (): never[] => (contents as PinnedValue[]).map(decode) as never[];
  const decoders: Record<string, () => unknown> = {
    number: () => Number(contents),
    undefined: () => undefined,
    bigint: () => BigInt(String(contents)),
    array: items,
    object: () => Object.fromEntries(items()),
    set: () => new Set(items()),
    map: () => new Map(items()),
    date: () => new Date(decode(contents as PinnedValue) as number),
    url: () => new URL(String(contents)),
    buffer: () => Buffer.from(String(contents), 'base64'),
    bytes: () => new Uint8Array(Buffer.from(String(contents), 'base64')),
  };
  return decoders[kind]?.();
}

/** `base` with the edits made in place. Opaque values are taken from `reparsed`. */
export function withEdits(base: unknown, edits: PinEdit[], reparsed?: unknown): unknown {
  const holder = { root: base };
  for (const edit of edits) {
    const path = ['root', ...edit.path];
    const key = path.pop() as string;
    const parent = valueAt(holder, path) as Container;
    const value = 'value' in edit ? decode(edit.value) : valueAt(reparsed, edit.path);
    if ('absent' in edit) delete parent[key];
    // Assigning to `__proto__` would change the prototype.
    else Object.defineProperty(parent, key, { value, writable: true, enumerable: true, configurable: true });
  }
  return holder.root;
}
