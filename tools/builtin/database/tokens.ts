import { clip } from '../../../contracts/rules/text';

/** A fault in a WHERE clause. Its message is for the model. */
export class ClauseError extends Error {}

export interface Token {
  /** `name` is a quoted identifier, and `date` a date that lacks its quotes. */
  type: 'string' | 'name' | 'date' | 'number' | 'word' | 'symbol' | 'end';
  /** Without quotes. */
  text: string;
  start: number;
  end: number;
}

const TOKEN = new RegExp(
  [
    /(?<string>'(?:[^']|'')*')/u,
    /(?<name>"(?:[^"]|"")*"|`[^`]*`)/u,
    /(?<date>\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{4})(?!\d)/u,
    /(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?)(?![\p{L}\d_])/u,
    /(?<word>[\p{L}\p{M}\d_]+)/u,
    /(?<symbol><=|>=|<>|!=|==|--|\/\*|\S)/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);

const SUBQUERY = 'Subqueries and other tables are not allowed. Filter on the columns of this table.';
const ONLY_CONDITION =
  'Give only the condition: order_by sorts, offset skips rows, and the limit argument sets how many. Rows cannot be grouped.';

/** What to say when one of these is where it cannot be. */
const ADVICE: [RegExp, string][] = [
  [/^(SELECT|UNION|INTERSECT|EXCEPT|FROM|JOIN|WITH|EXISTS)$/, SUBQUERY],
  [/^(ORDER|GROUP|HAVING|LIMIT|OFFSET)$/, ONLY_CONDITION],
  [/^;$/, 'Only one condition is allowed, with no semicolon or further statement.'],
  [/^(--|\/\*)$/, 'Comments are not allowed.'],
  [/^(:|CAST|INTERVAL)$/, `Casts and intervals are not supported. Write the value itself, such as '2025-01-31'.`],
];

/** The tokens of a clause, and a position among them. */
export class TokenReader {
  readonly all: Token[];
  readonly #end: Token;
  #position = 0;

  constructor(clause: string) {
    this.all = [...clause.matchAll(TOKEN)].map(({ 0: source, index: start, groups = {} }) => {
      const type = Object.keys(groups).find((name) => groups[name] !== undefined) as Token['type'];
      const quote = source.charAt(0);
      const text = type === 'string' || type === 'name' ? source.slice(1, -1).replaceAll(quote + quote, quote) : source;
      return { type, text, start, end: start + source.length };
    });
    this.#end = { type: 'end', text: '', start: clause.length, end: clause.length };
  }

  peek(): Token {
    return this.all[this.#position] ?? this.#end;
  }

  next(): Token {
    return this.all[this.#position++] ?? this.#end;
  }

  /** Moves past the next token if it is one of these keywords or symbols, and returns it. */
  take(...choices: string[]): string | undefined {
    const found = choices.find((choice) => choice === keyword(this.peek()));
    if (found) this.#position++;
    return found;
  }

  need(...choices: string[]): string {
    return this.take(...choices) ?? refuse(this.peek(), choices.join(' or '));
  }
}

/** A bare word in capitals, or a symbol. */
export function keyword({ type, text }: Token): string {
  return type === 'word' || type === 'symbol' ? text.toUpperCase() : '';
}

export function adviceOn(token: Token): string | undefined {
  return ADVICE.find(([pattern]) => pattern.test(keyword(token)))?.[1];
}

export function refuse(token: Token, expected: string): never {
  const found =
    token.type === 'end' ? 'the end' : `${JSON.stringify(clip(token.text, 40))} at character ${token.start + 1}`;
  throw new ClauseError(adviceOn(token) ?? `Expected ${expected}, but found ${found}.`);
}

/** A name as a clause must write it. */
export function writeName(name: string): string {
  const isBare = /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !/^(not|null|true|false|where)$/i.test(name);
  return isBare ? name : `"${name.replaceAll('"', '""')}"`;
}
