import { type Json, jsonBytes } from '../../contracts/rules/json';
import { clip } from '../../contracts/rules/text';
import type { FieldError } from '../../contracts/wire/outcome';
import { toContent } from '../result/content';
import type { SchemaFault } from './faults';

const MOST_ERRORS = 10;
const MOST_BYTES = 3800;
const MOST_CHARS = { field: 200, issue: 300, value: 200 };

/** The faults that the model is shown. Each kind gets a place before any gets a second, so one cannot hide the rest. */
export function toFieldErrors(faults: readonly SchemaFault[]): FieldError[] {
  const seen = new Map<string, number>();
  const ranked = faults.map((fault) => {
    const kind = `${fault.path.slice(0, -1).filter((key) => typeof key === 'string')} ${fault.issue}`;
    const rank = seen.get(kind) ?? 0;
    seen.set(kind, rank + 1);
    return { fault, rank };
  });
  const errors: FieldError[] = [];
  for (const { fault } of ranked.sort((a, b) => a.rank - b.rank).slice(0, MOST_ERRORS)) {
    const error = toFieldError(fault);
    if (errors.length && jsonBytes([...errors, error]) > MOST_BYTES) break;
    errors.push(error);
  }
  const left = faults.length - errors.length;
  return left
    ? [...errors, { field: '(more)', issue: `${left} more ${left > 1 ? 'errors are' : 'error is'} not shown` }]
    : errors;
}

function toFieldError({ path, issue, value }: SchemaFault): FieldError {
  const field = path.length ? path.map(String).join('.') : '(root)';
  const error = { field: clipBytes(field, MOST_CHARS.field), issue: clipBytes(issue, MOST_CHARS.issue) };
  return value === undefined ? error : { ...error, invalid_value: preview(value) };
}

function preview(value: unknown): Json {
  const { result } = toContent(value);
  if (typeof result === 'string') return clipBytes(result, MOST_CHARS.value);
  const text = JSON.stringify(result);
  return text.length > MOST_CHARS.value ? clipBytes(text, MOST_CHARS.value) : result;
}

/** JSON spends six bytes on a control character, and three on most others outside ASCII. */
function clipBytes(text: string, chars: number): string {
  const clipped = clip(text, chars);
  return jsonBytes(clipped) > 3 * chars + 2 ? clip(text, chars / 2) : clipped;
}
