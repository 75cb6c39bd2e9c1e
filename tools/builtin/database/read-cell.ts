import type { Json } from '../../../contracts/json';
import { keepsDigits } from '../../../contracts/json';
import type { Cell, Kind } from './engine';

/** A cell as JSON that is the same from either engine. What does not fit its column's kind stays as it is. */
export function readCell(cell: Cell, kind: Kind): Json {
  if (kind === 'boolean' && (cell === 1 || cell === 't')) return true;
  if (kind === 'boolean' && (cell === 0 || cell === 'f')) return false;
  if (typeof cell !== 'string') return cell;
  if (kind === 'number') return isExact(cell) ? Number(cell) : cell;
  if (kind === 'time') return cell.replace(/^(\d{4}-\d\d-\d\d) (?=\d)/, '$1T').replace(/\+00(:00)?$/, 'Z');
  if (kind !== 'json') return cell;
  try {
    const numbers = cell.replace(/"(?:[^"\\]|\\.)*"/gs, '').match(/-?\d[\d.e+-]*/gi) ?? [];
    return numbers.every(isExact) ? (JSON.parse(cell) as Json) : cell;
  } catch {
    return cell;
  }
}

function isExact(decimal: string): boolean {
  const number = Number(decimal);
  if (/^-?\d+$/.test(decimal)) return Number.isSafeInteger(number);
  return decimal.trim() !== '' && Number.isFinite(number) && keepsDigits(decimal);
}
