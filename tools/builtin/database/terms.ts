import { clip } from '../../../contracts/text';
import type { Bind, Dialect, Kind } from './engine';
import { ClauseError } from './tokens';

/** Part of a clause. A literal becomes SQL only once it is known what it is compared with. */
export type Term = { kind: Kind; label: string } & ({ sql: string } | { literal: string });

const NOUNS: Record<Kind, string> = {
  text: 'text',
  number: 'a number',
  boolean: 'a condition, or true or false',
  time: `a date such as '2025-01-31' or '2025-01-31 14:30:00'`,
  json: 'JSON',
  other: 'a value of another type',
};

export const literal = (kind: Kind, value: string): Term => ({
  kind,
  literal: value,
  label: kind === 'text' ? `'${clip(value, 40)}'` : clip(value, 40),
});

export const computed = (kind: Kind, sql: string): Term => ({ kind, sql, label: 'an expression' });

/** Turns terms into SQL. Types are checked here, because PostgreSQL refuses what SQLite would silently mismatch. */
export class Writer {
  readonly values: string[] = [];

  constructor(readonly dialect: Dialect) {}

  readonly bind: Bind = (value, kind) => this.dialect.placeholder(this.values.push(value), value, kind);

  /** `term` as SQL of the given kind. */
  as(kind: Kind, term: Term): string {
    if ('sql' in term) {
      if (term.kind === kind || term.kind === 'other' || kind === 'other') return term.sql;
    } else {
      // A column without a known type takes a literal as it was written.
      if (kind === 'other') return this.bind(term.literal, term.kind === 'text' ? kind : term.kind);
      const value = convert(term.literal, kind);
      if (value !== undefined) return this.bind(value, kind);
    }
    throw new ClauseError(`Expected ${NOUNS[kind]}, but found ${term.label}.`);
  }

  /** Anything as text, for LIKE and the text functions. */
  text(term: Term): string {
    return 'sql' in term && term.kind !== 'text' && term.kind !== 'boolean'
      ? `CAST(${term.sql} AS text)`
      : this.as('text', term);
  }

  /** The terms as SQL that can be compared: for order if `ordered`, else for equality. */
  comparable(terms: Term[], ordered: boolean): string[] {
    const first = terms.find((term) => 'sql' in term) ?? (terms[0] as Term);
    if (first.kind === 'json') throw new ClauseError(`${first.label} holds JSON. Search it with LIKE.`);
    // Tables often keep dates as text.
    const isDate = (term: Term): boolean =>
      term.kind === 'time' || (ordered && 'literal' in term && !!toTimestamp(term.literal));
    const kind = first.kind === 'text' && terms.some(isDate) ? 'time' : first.kind;
    return terms.map((term) => {
      if (kind === 'time') return this.dialect.instant(this.time(term));
      if (kind !== 'text') return this.as(kind, term);
      return ordered ? this.dialect.bytewise(this.as(kind, term)) : this.as(kind, term);
    });
  }

  time(term: Term): string {
    return 'sql' in term && term.kind === 'text' ? this.dialect.readTime(term.sql) : this.as('time', term);
  }

  /** An operand of `+`, `-`, `*`, `/` or `%`. */
  arithmetic(term: Term): string {
    if (term.kind === 'time' || ('literal' in term && toTimestamp(term.literal)))
      throw new ClauseError(`Dates cannot be added to or subtracted. Write the date itself, such as '2025-01-31'.`);
    return this.as('number', term);
  }
}

function convert(value: string, kind: Kind): string | undefined {
  if (kind === 'number') {
    // SQLite tables often keep booleans as 1 and 0.
    if (value === 'true' || value === 'false') return value === 'true' ? '1' : '0';
    return /^-?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?$/i.test(value) ? value : undefined;
  }
  if (kind === 'boolean')
    return /^(true|t|1)$/i.test(value) ? 'true' : /^(false|f|0)$/i.test(value) ? 'false' : undefined;
  return kind === 'time' ? toTimestamp(value) : value;
}

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)? ?(?:Z|([+-]\d\d):?(\d\d)?)?)?$/;

/** In the one form that both engines read alike. */
function toTimestamp(value: string): string | undefined {
  const [, day, time = '00:00', seconds = ':00', hours = '+00', minutes = '00'] = TIMESTAMP.exec(value) ?? [];
  const timestamp = `${day}T${time}${seconds}${hours}:${minutes}`;
  // Date reads 30 February as 2 March.
  const exists = day && !Number.isNaN(Date.parse(timestamp)) && new Date(day).toISOString().startsWith(day);
  return exists ? timestamp : undefined;
}
