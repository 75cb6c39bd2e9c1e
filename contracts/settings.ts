import { nearestFirst } from './text';

/** A misspelt setting would silently keep its default, which for `effect` or a budget is dangerous. */
export function refuseUnknownSettings(options: object, known: readonly string[], owner: string): void {
  if (typeof options !== 'object' || !options)
    throw new Error(`${owner} takes its options as an object: { ${known.join(', ')} }.`);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new Error(
    `${owner}: ${unknown} is no setting. The nearest are ${nearestFirst(unknown, known).slice(0, 3).join(', ')}.`,
  );
}

type Defined<Settings> = { [Key in keyof Settings]: Exclude<Settings[Key], undefined> };

/** Spread over defaults, a setting that is `undefined` would erase its default. */
export function withoutUndefined<Settings extends object>(settings: Settings | undefined): Defined<Settings> {
  return Object.fromEntries(
    Object.entries(settings ?? {}).filter(([, value]) => value !== undefined),
  ) as Defined<Settings>;
}
