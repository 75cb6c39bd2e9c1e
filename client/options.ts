import { nearestFirst } from '../contracts/text';

/** A misspelt option would be dropped in silence, and a budget or a person's edit with it. */
export function assertOptions<Options extends object>(
  method: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): void {
  if (typeof options !== 'object' || !options)
    throw new Error(`${method} takes its options as an object: { ${known.join(', ')} }.`);
  const unknown = Object.keys(options).find((key) => !known.some((name) => name === key));
  if (unknown !== undefined)
    throw new Error(`${method}: ${unknown} is no option. Use ${nearestFirst(unknown, known).join(', ')}.`);
}
