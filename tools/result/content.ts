import { types } from 'node:util';
import type { Json } from '../../contracts/rules/json';
import { formatBytes, MAX } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import type { InlineImage } from '../../contracts/wire/outcome';
import { encodeImage } from '../../util/image-files';
import { type Image, isImage } from './image';

/** The API takes 100 images in a request, and only small ones once there are more than 20. */
const MOST_IMAGES = 20;
/** Shared references are written out each time, so a small value can stand for more than memory holds. */
const MOST_VALUES = 10_000_000;

export interface Content {
  result: Json;
  images: InlineImage[];
}

/** Any value as JSON, with its images set apart. It never throws: what JSON cannot hold becomes a note in brackets. */
export function toContent(value: unknown): Content {
  const images: InlineImage[] = [];
  const ancestors = new Set<object>();
  let valuesLeft = MOST_VALUES;

  const attach = (picture: Image): string => {
    const encoded = images.length < MOST_IMAGES ? encodeImage(picture) : `a result can hold ${MOST_IMAGES} images`;
    if (typeof encoded === 'string') return `[image left out: ${encoded}]`;
    if (images.reduce((sum, { data }) => sum + data.length, encoded.data.length) > MAX.imagesBytes)
      return `[image left out: the images of a result can total ${formatBytes(MAX.imagesBytes)}]`;
    return `[image ${images.push(encoded)}]`;
  };

  const convertObject = (object: object, depth: number): Json | undefined => {
    if (isImage(object)) return attach(object);
    if (ancestors.has(object)) return '[circular reference]';
    ancestors.add(object);
    try {
      const plain = simplify(object);
      if (typeof plain !== 'object' || plain === null) return convert(() => plain, depth);
      if (isImage(plain)) return attach(plain);
      if (depth >= MAX.depth) return `[nested more than ${MAX.depth} levels deep]`;
      if (Array.isArray(plain)) {
        const items: Json[] = [];
        for (let i = 0; i < plain.length && valuesLeft >= 0; i++)
          items.push(convert(() => plain[i], depth + 1) ?? null);
        return items;
      }
      const entries: [string, Json][] = [];
      for (const key of Object.keys(plain)) {
        const item = valuesLeft >= 0 ? convert(() => Reflect.get(plain, key), depth + 1) : undefined;
        if (item !== undefined) entries.push([key.toWellFormed(), item]);
      }
      return Object.fromEntries(entries);
    } finally {
      ancestors.delete(object);
    }
  };

  // Takes a reader, so that a getter which throws costs only its own field.
  const convert = (read: () => unknown, depth: number): Json | undefined => {
    if (--valuesLeft < 0) return `[cut off: a result can hold ${MOST_VALUES} values]`;
    try {
      const item = read();
      return typeof item === 'object' && item !== null ? convertObject(item, depth) : convertPrimitive(item);
    } catch (error) {
      return `[unreadable: ${clip(messageOf(error), 200)}]`;
    }
  };

  return { result: convert(() => value, 0) ?? null, images };
}

function convertPrimitive(value: unknown): Json | undefined {
  switch (typeof value) {
    case 'string':
      return value.isWellFormed() ? value : value.toWellFormed();
    case 'number':
      return Number.isFinite(value) ? value : String(value);
    case 'bigint':
      return String(value);
    case 'boolean':
      return value;
    default:
      return value === null ? null : undefined;
  }
}

/** What stands for an object that `JSON.stringify` would show as `{}`, or badly. */
function simplify(object: object, useToJson = true): unknown {
  if (types.isUint8Array(object) || types.isAnyArrayBuffer(object) || types.isDataView(object)) {
    const bytes = ArrayBuffer.isView(object)
      ? Buffer.from(object.buffer, object.byteOffset, object.byteLength)
      : Buffer.from(object);
    return { base64: bytes.toString('base64') };
  }
  // Before toJSON, since HTTP clients' errors put their stack and request headers there.
  if (types.isNativeError(object) || object instanceof Error) return { name: object.name, message: messageOf(object) };
  if (useToJson && 'toJSON' in object && typeof object.toJSON === 'function') {
    const given: unknown = object.toJSON();
    return typeof given === 'object' && given !== null
      ? simplify(given, types.isDate(given) && !types.isDate(object))
      : given;
  }
  if (types.isMap(object))
    return [...object.keys()].every((key) => typeof key === 'string') ? Object.fromEntries(object) : [...object];
  if (types.isSet(object) || types.isTypedArray(object)) return [...(object as Iterable<unknown>)];
  if (types.isBoxedPrimitive(object)) return object.valueOf();
  if (types.isPromise(object)) return '[a promise that the tool did not await]';
  return types.isRegExp(object) ? String(object) : object;
}
