import type { Json } from '../../../contracts/rules/json';
import { inexactNumbers, isExact } from '../../../util/json-numbers';
import type { Cell, ColumnKind } from './engine';

/** A cell as JSON that is the same from either engine. What does not fit its column's kind stays as it is. */
export function readCell(cell: Cell, kind: ColumnKind): Json {
  if (kind === 'boolean' && (cell === 1 || cell === 't')) return true;
  if (kind === 'boolean' && (cell === 0 || cell === 'f')) return false;
  if (typeof cell !== 'string') return cell;
  if (kind === 'number') return isExact(cell) ? Number(cell) : cell;
  if (kind === 'time') return cell.replace(/^(\d{4}-\d\d-\d\d) (?=\d)/, '$1T').replace(/\+00(:00)?$/, 'Z');
  if (kind !== 'json') return cell;
  try {
    const value = JSON.parse(cell) as Json;
    return inexactNumbers(cell).length ? cell : value;
  } catch {
    return cell;
  }
}
