import type { JSONPath } from 'jsonc-parser';
import { splitText } from '../split-text';
import { decode, type FileContent, refuseLongText, tidy } from './reader';

const MAX_DEPTH = 400;

/** Reads JSON or JSON Lines as `path: value` lines, with a paragraph for each record. Numbers stay as written. */
export function readJson(bytes: Buffer): FileContent {
  const { visit, printParseErrorCode } = require('jsonc-parser') as typeof import('jsonc-parser');
  const text = decode(bytes);
  const lines: string[] = [];
  let chars = 0;

  /** Gives the first fault, with its line. */
  function flatten(source: string, firstLine: number): string | undefined {
    let fault: string | undefined;
    function begin(path: JSONPath): void {
      if (path.length > MAX_DEPTH) throw new Error(`It nests deeper than the limit of ${MAX_DEPTH}. Flatten it.`);
      if (path.length < 2 || typeof path.at(-1) === 'number') lines.push('');
    }
    visit(
      source,
      {
        onObjectBegin: (_offset, _length, _line, _column, path) => begin(path()),
        onArrayBegin: (_offset, _length, _line, _column, path) => void (path().length > MAX_DEPTH && begin(path())),
        onLiteralValue(value, offset, length, _line, _column, path) {
          const name = path().reduce<string>(
            (name, key) => (typeof key === 'number' ? `${name}[${key}]` : name ? `${name}.${key}` : key),
            '',
          );
          const line = `${name && `${name}: `}${typeof value === 'string' ? value : source.slice(offset, offset + length)}`;
          chars += line.length;
          refuseLongText(chars);
          lines.push(line);
        },
        onError(code, _offset, _length, line) {
          const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
          fault ??= `${problem.toLowerCase()} on line ${firstLine + line}`;
        },
      },
      { allowTrailingComma: true, allowEmptyContent: true },
    );
    return fault;
  }

  // In JSON Lines, an object begins and ends on the first line, and another begins the next.
  const isLines = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(text);
  for (const [i, source] of (isLines ? text.split(/\r\n?|\n/) : [text]).entries()) {
    const fault = flatten(source, i + 1);
    if (fault) throw new Error(`It is not valid JSON: ${fault}. Correct it.`);
  }
  return { passages: splitText(tidy(lines.join('\n'))).map((content) => ({ content })) };
}
