import { readdirSync } from 'node:fs';
import { join } from 'node:path';

export const HISTORIES = join(__dirname, '../histories');

/** A scenario's files are `NAME.1.json` and so on, one for each execution. Large ones end in `.json.gz`. */
export const filesOf = (name: string): string[] => readdirSync(HISTORIES).filter((file) => file.startsWith(`${name}.`));
