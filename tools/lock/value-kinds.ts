import type { Json } from '../../contracts/rules/json';
import { admits, type Shape, typeOf } from '../schema/shapes';

/** The values of one JSON type that a shape allows, or a single one of them. */
export interface ValueKind {
  shape: Shape;
  type: string;
  value?: Json;
}

const TYPES = ['string', 'number', 'boolean', 'null', 'array', 'object'];
const NUMBER = ['minimum', 'maximum'] as const;
const BOUNDS: Record<string, readonly [string, string]> = {
  number: NUMBER,
  integer: NUMBER,
  string: ['minLength', 'maxLength'],
  array: ['minItems', 'maxItems'],
  object: ['minProperties', 'maxProperties'],
};

/** Splits a shape, since each of its types and listed values may be matched by another branch of a union. */
export function kindsOf(shape: Shape): ValueKind[] {
  const types = shape.types ?? TYPES;
  const single = (value: Json): ValueKind => ({ shape, type: typeOf(value), value });
  if (shape.values)
    return shape.values.map((text) => single(JSON.parse(text))).filter((kind) => admits(shape, kind.type, kind.value));
  return types.flatMap((type) => {
    if (type === 'boolean') return [single(true), single(false)];
    if (type === 'null') return [single(null)];
    return type === 'integer' && types.includes('number') ? [] : [{ shape, type }];
  });
}

export function valuesOf({ parts }: Shape, keyword: string): Json[] {
  return parts.flatMap((part) => (part[keyword] === undefined ? [] : [part[keyword]]));
}

/** The keywords by which `shape` refuses some values of `kind`. */
export function stricterKeywords(shape: Shape, kind: ValueKind): string[] {
  const { type, value } = kind;
  const bounds = (BOUNDS[type] ?? []).filter((keyword, isUpper) => {
    const sign = isUpper ? 1 : -1;
    const [own, ownOpen] = value === undefined ? bound(kind.shape, keyword, sign, type) : [sign * sizeOf(value), false];
    const [limit, open] = bound(shape, keyword, sign, type);
    return limit < own || (limit === own && open && !ownOpen);
  });
  const lacks = (keyword: string, implied: (demand: Json, own: Json) => boolean, given: Json[] = []): string[] => {
    const own = [...valuesOf(kind.shape, keyword), ...given];
    return valuesOf(shape, keyword).every((demand) => own.some((held) => implied(demand, held))) ? [] : [keyword];
  };
  if (type === 'string') return [...bounds, ...lacks('pattern', Object.is), ...lacks('format', Object.is)];
  if (type === 'array') return [...bounds, ...lacks('uniqueItems', Object.is, [false])];
  if (BOUNDS[type] !== NUMBER) return bounds;
  const divides = (step: Json, own: Json): boolean => Number.isInteger(+(Number(own) / Number(step)).toPrecision(15));
  return [...bounds, ...lacks('multipleOf', divides, value !== undefined ? [value] : type === 'integer' ? [1] : [])];
}

/** The tightest bound and whether it is exclusive. A lower one is negated, so that less is always tighter. */
function bound(shape: Shape, keyword: string, sign: number, type: string): [limit: number, open: boolean] {
  const least = (name: string): number => Math.min(...valuesOf(shape, name).map((limit) => sign * Number(limit)));
  if (BOUNDS[type] !== NUMBER) return [Math.min(least(keyword), sign < 0 ? 0 : Infinity), false];
  const [closed, open] = [least(keyword), least(sign < 0 ? 'exclusiveMinimum' : 'exclusiveMaximum')];
  if (type === 'integer') return [Math.min(Math.floor(closed), Math.ceil(open) - 1), false];
  return open <= closed && open < Infinity ? [open, true] : [closed, false];
}

function sizeOf(value: Json): number {
  return typeof value === 'number' ? value : (typeof value === 'string' ? [...value] : Object.keys(value ?? {})).length;
}
