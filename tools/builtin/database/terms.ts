import { clip } from '../../../contracts/rules/text';
import type { Bind, Column, ColumnKind, Dialect } from './engine';
import { isPlainNumber, type Sample } from './samples';
import { ClauseError } from './tokens';

/** Part of a clause. A literal becomes SQL only once it is known what it is compared with. */
export type Term = { kind: ColumnKind; label: string; column?: Column } & ({ sql: string } | { literal: string });

const NOUNS: Record<ColumnKind, string> = {
  text: 'text',
  number: 'a number',
  boolean: 'a condition, or true or false',
  time: `a date such as '2025-01-31' or '2025-01-31 14:30:00'`,
  json: 'JSON',
  other: 'a value of another type',
};

export const literal = (kind: ColumnKind, value: string): Term => ({
  kind,
  literal: value,
  label: kind === 'text' ? `'${clip(value, 40)}'` : clip(value, 40),
});

export const computed = (kind: ColumnKind, sql: string): Term => ({ kind, sql, label: 'an expression' });

export const columnTerm = (column: Column): Term => ({
  kind: column.kind,
  sql: column.sql,
  label: `the column ${column.name} (${column.type})`,
  column,
});

/** Turns terms into SQL. Types are checked here, because PostgreSQL refuses what SQLite would silently mismatch. */
export class Writer {
  readonly values: string[] = [];
  /** The columns whose text decides what is written. Sample them, then write again. */
  readonly toSample: Set<Column> = new Set();
  /** What the model must know about values that could not be read. */
  readonly notes: Set<string> = new Set();

  constructor(
    readonly dialect: Dialect,
    private readonly samples: ReadonlyMap<Column, Sample> = new Map(),
  ) {}

  readonly bind: Bind = (value, kind) => this.dialect.placeholder(this.values.push(value), value, kind);

  /** `term` as SQL of the given kind. */
  as(kind: ColumnKind, term: Term): string {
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
    if (kind !== 'time' && this.areNumbers(terms, ordered)) return terms.map((term) => this.number(term));
    if (kind !== 'time' && (ordered || terms.some((term) => term.kind === 'number')))
      for (const term of terms) if (term.kind === 'text') this.noteFormatted(term, 'compared');
    return terms.map((term) => {
      if (kind === 'time') return this.dialect.instant(this.time(term));
      if (kind !== 'text') return this.as(kind, term);
      return ordered ? this.dialect.bytewise(this.as(kind, term)) : this.as(kind, term);
    });
  }

  /** Whether to compare by value. As text, '9' would be more than '100', and '5.0' would not equal '5'. */
  private areNumbers(terms: Term[], ordered: boolean): boolean {
    const mayBeNumber = (term: Term): boolean =>
      ['number', 'text', 'other'].includes(term.kind) && ('sql' in term || isPlainNumber(term.literal));
    if (!terms.every(mayBeNumber)) return false;
    const stored = terms.filter((term) => 'sql' in term && term.kind !== 'number');
    const hasNumber = terms.some((term) => (term.column ?? term).kind === 'number');
    if (ordered && hasNumber) return true;
    if (!stored.length || (!ordered && !hasNumber)) return false;
    const samples = stored.map((term) => this.sample(term));
    if (!samples.every((sample) => sample?.holdsNumbers)) return false;
    // Whole numbers in a text column equal one another as text too, which keeps its index in use.
    const hasPoint = terms.some((term) => 'literal' in term && term.literal.includes('.'));
    return ordered || hasPoint || stored.some(({ kind }, i) => kind === 'other' || samples[i]?.hasDecimals);
  }

  /** `term` as a number. Text that is no plain number counts as null. */
  number(term: Term): string {
    if (!('sql' in term) || !['number', 'text', 'other'].includes(term.kind)) return this.as('number', term);
    const sample = this.sample(term);
    if (term.kind !== 'text' && !sample?.hasText) return term.sql;
    this.noteUnread(term, sample?.notNumber, 'a plain number like 1200.5');
    return this.dialect.readNumber(term.sql);
  }

  time(term: Term): string {
    if (!('sql' in term) || term.kind !== 'text') return this.as('time', term);
    this.noteUnread(term, this.sample(term)?.notDate, 'a date like 2025-01-31');
    return this.dialect.readTime(term.sql);
  }

  /** `term` in a form that sorts as its values compare. */
  sortable(term: Term): string {
    if (term.kind === 'time') return this.dialect.instant(this.time(term));
    const sample = this.sample(term);
    if (term.kind === 'number' || sample?.holdsNumbers) return this.number(term);
    this.noteFormatted(term, 'sorted');
    const sql = this.as(term.kind, term);
    return term.kind === 'text' ? this.dialect.bytewise(sql) : sql;
  }

  private sample({ column }: Term): Sample | undefined {
    if (!column || !this.dialect.storedText(column)) return undefined;
    this.toSample.add(column);
    return this.samples.get(column);
  }

  private noteUnread({ column }: Term, example: string | undefined, wanted: string): void {
    if (example !== undefined)
      this.notes.add(
        `${column?.name} holds text such as ${JSON.stringify(example)}, which is not ${wanted} and counted as null. Find such rows with LIKE, or fetch the rows and compare them yourself.`,
      );
  }

  private noteFormatted(term: Term, use: 'sorted' | 'compared'): void {
    const example = this.sample(term)?.formatted;
    if (example !== undefined)
      this.notes.add(
        `${term.column?.name} holds text such as ${JSON.stringify(example)}, so it was ${use} by its characters, not by value. Fetch the rows and compare them yourself.`,
      );
  }

  /** An operand of `+`, `-`, `*`, `/` or `%`. */
  arithmetic(term: Term): string {
    if (term.kind === 'time' || ('literal' in term && toTimestamp(term.literal)))
      throw new ClauseError(`Dates cannot be added to or subtracted. Write the date itself, such as '2025-01-31'.`);
    return this.number(term);
  }
}

function convert(value: string, kind: ColumnKind): string | undefined {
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
