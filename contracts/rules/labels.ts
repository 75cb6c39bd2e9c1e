import { isJsonObject } from './json';
import { fingerprint } from './text';

/**
 * Names and values by which runs are found: up to 20, with names of 64 characters and values of 256. Anyone who can
 * list workflows can read them.
 */
export type Labels = Record<string, string>;

const MOST = { labels: 20, nameChars: 64, valueChars: 256 };
/** Temporal allows 2 KiB for one search attribute. */
const TERM_CHARS = 90;

export function assertLabels(labels: unknown): asserts labels is Labels | undefined {
  if (labels === undefined) return;
  if (!isJsonObject(labels)) throw new Error("labels must be an object, such as { tenant: 'north' }.");
  const entries = Object.entries(labels);
  if (entries.length > MOST.labels) throw new Error(`A run can have ${MOST.labels} labels, not ${entries.length}.`);
  for (const [name, value] of entries) {
    if (!name.trim() || name.length > MOST.nameChars)
      throw new Error(`A label's name must be 1 to ${MOST.nameChars} characters.`);
    // An `undefined` tenant must not turn into a filter that matches every run.
    if (typeof value !== 'string' || value.length > MOST.valueChars)
      throw new Error(`The label ${JSON.stringify(name)} must be text of at most ${MOST.valueChars} characters.`);
  }
}

export function hasLabels(labels: Labels | undefined, wanted: Labels = {}): boolean {
  return Object.entries(wanted).every(([name, value]) => labels?.[name] === value);
}

/** Labels as the search attribute holds them: `name=value`, percent-encoded so that no query needs an escape. */
export function labelTerms(labels: Labels = {}): string[] {
  const encode = (text: string): string => encodeURIComponent(String(text).toWellFormed()).replaceAll("'", '%27');
  return Object.entries(labels).map(([name, value]) => {
    const term = `${encode(name)}=${encode(value)}`;
    return term.length <= TERM_CHARS ? term : fingerprint(term);
  });
}
