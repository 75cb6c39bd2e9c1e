import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LATEST } from '../../workflows/run/revision';

export const HISTORIES = join(__dirname, '../histories');

/** How a scenario's files begin in the latest revision. Those of revision 1 have its name alone. */
export const stemOf = (name: string): string => `${name}@${LATEST}`;

/** They are `STEM.1.json` and so on, one for each execution. Large ones end in `.json.gz`. */
export const filesOf = (name: string): string[] =>
  readdirSync(HISTORIES).filter((file) => file.startsWith(`${stemOf(name)}.`));
