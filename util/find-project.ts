import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const DATA_FOLDER = '.perdure';
export const DATABASE = join(DATA_FOLDER, 'temporal.db');

export const CONFIG_FILES = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `perdure.config.${extension}`);

export function configFilesIn(folder: string): string[] {
  return CONFIG_FILES.filter((name) => existsSync(join(folder, name)));
}

/** The nearest folder, from the current one up to its git repository's top, that has a config or an embedded server. */
export function findProject(): string | undefined {
  for (let folder = resolve(); ; folder = dirname(folder)) {
    if (configFilesIn(folder).length || existsSync(join(folder, DATABASE))) return folder;
    if (existsSync(join(folder, '.git')) || folder === dirname(folder)) return undefined;
  }
}
