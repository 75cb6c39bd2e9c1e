import { clip, nearestFirst } from '../../../contracts/rules/text';
import { type Column, type Dialect, findNamed } from './engine';
import { columnTerm, computed, literal, type Term, Writer } from './terms';
import { adviceOn, ClauseError, keyword, refuse, type Token, TokenReader, writeName } from './tokens';

/** What a clause may refer to. */
export interface ClauseScope {
  table: string;
  columns: Column[];
  dialect: Dialect;
}

export const COMPARISONS: string[] = ['=', '==', '!=', '<>', '<', '<=', '>', '>='];
// SQLite's own parser overflows soon after this.
const DEEPEST = 12;

export const FUNCTIONS: Map<string, (argument: Term, write: Writer) => Term> = new Map([
  ['lower', (text, write) => computed('text', `lower(${write.text(text)})`)],
  ['upper', (text, write) => computed('text', `upper(${write.text(text)})`)],
  // Trimmed, a column's text holds the same numbers and dates.
  ['trim', (text, write) => ({ ...computed('text', `trim(${write.text(text)})`), column: text.column })],
  ['length', (text, write) => computed('number', `length(${write.text(text)})`)],
  ['abs', (number, write) => computed('number', `abs(${write.number(number)})`)],
  ['date', (time, write) => computed('time', write.dialect.day(write.time(time)))],
]);

/**
 * Reads a WHERE clause and writes it anew, or throws a `ClauseError`.
 * None of its text reaches the SQL: names come from the table, operators from this file, and values are bound.
 */
export function compileClause(clause: string, scope: ClauseScope, write: Writer = new Writer(scope.dialect)): string {
  const tokens = new TokenReader(clause);
  const truth = (sql: string): Term => computed('boolean', `(${sql})`);
  let depth = 0;

  function nested(read: () => Term): Term {
    if (++depth > DEEPEST) throw new ClauseError(`The condition nests more than ${DEEPEST} deep. Flatten it.`);
    const term = read();
    depth--;
    return term;
  }

  /** Operands with operators of one precedence between them. */
  function chain(operators: string[], kind: 'boolean' | 'number', operand: () => Term): Term {
    const first = operand();
    const side = (term: Term): string => (kind === 'number' ? write.arithmetic(term) : write.as(kind, term));
    let sql = '';
    for (let operator = tokens.take(...operators); operator; operator = tokens.take(...operators)) {
      sql ||= side(first);
      const right = side(operand());
      // Division by zero is null in SQLite and an error in PostgreSQL.
      sql += ` ${operator} ${operator === '/' || operator === '%' ? `NULLIF(${right}, 0)` : right}`;
    }
    return sql ? computed(kind, `(${sql})`) : first;
  }

  const condition = (): Term => chain(['OR'], 'boolean', () => chain(['AND'], 'boolean', negation));
  const negation = (): Term => (tokens.take('NOT') ? truth(`NOT ${write.as('boolean', nested(negation))}`) : test());
  const value = (): Term => chain(['+', '-'], 'number', () => chain(['*', '/', '%'], 'number', operand));

  function test(): Term {
    const left = value();
    const comparison = tokens.take(...COMPARISONS)?.replace('==', '=');
    if (comparison) {
      const ordered = !['=', '!=', '<>'].includes(comparison);
      return truth(write.comparable([left, value()], ordered).join(` ${comparison} `));
    }
    if (tokens.take('IS')) {
      const is = tokens.take('NOT') ? 'IS NOT' : 'IS';
      const what = tokens.need('NULL', 'TRUE', 'FALSE');
      return truth(`${write.as(what === 'NULL' ? left.kind : 'boolean', left)} ${is} ${what}`);
    }
    const not = tokens.take('NOT') ? 'NOT ' : '';
    if (tokens.take('LIKE', 'ILIKE')) return truth(not + scope.dialect.like(write.text(left), pattern(), write.bind));
    if (tokens.take('BETWEEN')) {
      const low = value();
      tokens.need('AND');
      const [sql, ...bounds] = write.comparable([left, low, value()], true);
      return truth(`${sql} ${not}BETWEEN ${bounds.join(' AND ')}`);
    }
    if (tokens.take('IN')) {
      const terms = [left];
      tokens.need('(');
      do terms.push(value());
      while (tokens.need(',', ')') === ',');
      const [sql, ...items] = write.comparable(terms, false);
      return truth(`${sql} ${not}IN (${items.join(', ')})`);
    }
    return not ? refuse(tokens.peek(), 'IN, LIKE or BETWEEN') : left;
  }

  function quoted(what: string): string {
    return tokens.peek().type === 'string' ? tokens.next().text : refuse(tokens.peek(), `${what} in single quotes`);
  }

  /** With a backslash as its escape character, whichever it was written with. */
  function pattern(): string {
    const chars = [...quoted('a pattern')];
    const escaper = tokens.take('ESCAPE') ? quoted('one character') : '\\';
    if ([...escaper].length > 1) throw new ClauseError('ESCAPE takes one character.');
    let text = '';
    for (let char = chars.shift(); char; char = chars.shift()) {
      if (char === escaper && !chars.length)
        throw new ClauseError(`A pattern cannot end with ${char}. Write it twice.`);
      text += char === escaper ? `\\${chars.shift()}` : char.replace('\\', '\\\\');
    }
    return text;
  }

  function operand(): Term {
    const token = tokens.next();
    const word = keyword(token);
    if (token.type === 'string') return literal('text', token.text);
    if (token.type === 'number') return literal('number', token.text);
    if (token.type === 'date') throw new ClauseError(`Write a date in single quotes, as '2025-01-31'.`);
    if (word === 'TRUE' || word === 'FALSE') return literal('boolean', word.toLowerCase());
    if (word === 'NULL') throw new ClauseError('Nothing equals NULL. Use IS NULL or IS NOT NULL.');
    if (word === 'CURRENT_DATE' || word === 'CURRENT_TIMESTAMP') return computed('time', word);
    if (/^(DATE|TIMESTAMP)$/.test(word) && tokens.peek().type === 'string') return literal('time', tokens.next().text);
    if (word === '-' && tokens.peek().type === 'number') return literal('number', `-${tokens.next().text}`);
    if (word === '-') return computed('number', `(- ${write.number(nested(operand))})`);
    if (word === '(') return enclosed();
    if (token.type !== 'word' && token.type !== 'name') return refuse(token, 'a column or a value');
    if (tokens.take('(')) return call(token);
    if (!tokens.take('.')) return column(token);
    if (token.text.toLowerCase() === scope.table.toLowerCase()) return column(tokens.next());
    throw new ClauseError(
      `Only the columns of ${scope.table} can be used, and ${clip(token.text, 40)} is not that table.`,
    );
  }

  function enclosed(): Term {
    const term = nested(condition);
    tokens.need(')');
    return term;
  }

  function call(name: Token): Term {
    const apply = FUNCTIONS.get(name.text.toLowerCase());
    if (apply) return apply(enclosed(), write);
    const known = [...FUNCTIONS.keys()].join(', ');
    throw new ClauseError(adviceOn(name) ?? `The function ${clip(name.text, 40)} is not allowed. Use ${known}.`);
  }

  const column = (token: Token): Term => columnTerm(findColumn(token, scope.columns));

  if (tokens.all.some((token) => /^['"`]$/.test(keyword(token))))
    throw new ClauseError(`A quote is not closed. Inside text, write a quote twice: 'O''Brien'.`);
  tokens.take('WHERE');
  const whole = condition();
  if (tokens.peek().type !== 'end') refuse(tokens.peek(), 'an operator, AND or OR');
  return write.as('boolean', whole);
}

export function findColumn(token: Token, columns: Column[]): Column {
  const found = findNamed(token.text, columns);
  if (found) return found;
  const names = columns.map(({ name }) => name);
  const [nearest = ''] = nearestFirst(token.text, names);
  const unknown = `There is no column ${clip(token.text, 40)}. The nearest is ${writeName(nearest)}.`;
  throw new ClauseError(adviceOn(token) ?? unknown);
}
