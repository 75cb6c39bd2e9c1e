import { type ClauseScope, COMPARISONS, compileClause } from './compile-clause';
import { adviceOn, ClauseError, keyword, type Token, TokenReader } from './tokens';

/** What is wrong with a clause and how to fix it, or nothing if it can run. */
export function checkClause(clause: string, scope: ClauseScope): string | undefined {
  const fault = faultIn(clause, scope);
  if (!fault) return undefined;
  const quoted = quoteValues(clause, scope);
  // A bare word can also be a misspelt column, so the first fault is told too.
  return faultIn(quoted, scope) ? fault : `Text and dates need single quotes: ${quoted}\nAs written: ${fault}`;
}

const faultIn = (clause: string, scope: ClauseScope): string | undefined => faultOf(() => compileClause(clause, scope));

/** The message of the `ClauseError` that `read` throws, if it does. */
export function faultOf(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof ClauseError) return error.message;
    throw error;
  }
}

/** The clause with quotes around each value that means nothing without them. */
function quoteValues(clause: string, scope: ClauseScope): string {
  let quoted = '';
  let copied = 0;
  for (const tokens of valuesIn(clause)) {
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (!first || !last) continue;
    const source = clause.slice(first.start, last.end);
    const isSql = tokens.some(
      (token) => token.type === 'string' || /^(\(|;|--|NULL|CURRENT_DATE|CURRENT_TIMESTAMP)$/.test(keyword(token)),
    );
    if (isSql || tokens.slice(1).some((token) => token.type === 'word' && adviceOn(token))) continue;
    if (!faultIn(`${source} IS NULL`, scope)) continue;
    const text = first === last && first.type === 'name' ? first.text : source;
    quoted += `${clause.slice(copied, first.start)}'${text.replaceAll("'", "''")}'`;
    copied = last.end;
  }
  return quoted + clause.slice(copied);
}

/** The runs of tokens that stand where a value should. */
function valuesIn(clause: string): Token[][] {
  const values: Token[][] = [];
  let value: Token[] | undefined;
  let operator = '';
  for (const token of new TokenReader(clause).all) {
    const word = keyword(token);
    const isItem = operator === 'IN' && (word === ',' || (word === '(' && !value));
    if (isItem || (operator === 'BETWEEN' && word === 'AND')) {
      value = [];
      values.push(value);
      if (!isItem) operator = '';
    } else if (['AND', 'OR', ')'].includes(word)) {
      value = undefined;
      operator = '';
    } else if (value) value.push(token);
    else if ([...COMPARISONS, 'LIKE', 'ILIKE', 'BETWEEN', 'IN'].includes(word)) {
      operator = word;
      if (word !== 'IN') value = [];
      if (value) values.push(value);
    }
  }
  return values;
}
