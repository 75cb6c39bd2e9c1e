import { isJsonObject } from '../../contracts/rules/json';
import { revealHidden } from '../format';

const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/;
/** Colour costs an element for each token. */
const COLOURED_CHARS = 20_000;
const ONE_LINE_CHARS = 80;

export const toJsonText = (value: unknown): string => revealHidden(JSON.stringify(value, null, 2));

function tokenClass(token: string): string {
  if (!token.startsWith('"')) return 'json-literal';
  return token.endsWith(':') ? 'json-key' : 'json-string';
}

/** A text as it is, and any other value as JSON, on one line if it is short. */
export function Value({ value }: { value: unknown }) {
  if (typeof value === 'string') return <pre class="value">{revealHidden(value)}</pre>;
  const indented = toJsonText(value);
  const text = indented.length < ONE_LINE_CHARS ? indented.replace(/\n */g, ' ') : indented;
  const parts = text.length > COLOURED_CHARS ? [text] : text.split(JSON_TOKEN);
  return (
    <pre class="value">
      {parts.map((part, index) => (index % 2 ? <span class={tokenClass(part)}>{part}</span> : part))}
    </pre>
  );
}

/** A call's arguments, a row for each. */
export function Arguments({ input }: { input: Record<string, unknown> }) {
  if (!Object.keys(input).length) return <p class="muted">No arguments.</p>;
  return (
    <dl class="arguments">
      {Object.entries(input).map(([name, value]) => (
        <div key={name}>
          <dt>{revealHidden(name)}</dt>
          <dd>{toJsonText(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

/** One line for a value, without the outer braces. */
export function toPreview(value: unknown): string {
  if (!isJsonObject(value)) return revealHidden(typeof value === 'string' ? value : JSON.stringify(value));
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${JSON.stringify(field)}`);
  return revealHidden(fields.join(', '));
}
