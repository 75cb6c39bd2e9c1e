import { existsSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';
import { messageOf } from '../contracts/rules/text';

type Jiti = ReturnType<typeof import('jiti').createJiti>;

/** The config, or a file that it imports, threw while it was loaded. */
export class ImportError extends Error {
  constructor(
    message: string,
    /** The file at fault. */
    readonly file: string,
  ) {
    super(message);
  }
}

/** Whether a path is the user's own code, and so neither a package's nor Perdure's. */
export function isOwnCode(path: string): boolean {
  return !path.split(sep).includes('node_modules') && !path.startsWith(join(__dirname, '..') + sep);
}

export async function importDefault(file: string): Promise<unknown> {
  const path = resolve(file);
  const { jiti, tsconfigFault } = loaderFor(path);
  const { stackTraceLimit } = Error;
  // The user's frame can lie below many of zod's and Perdure's.
  Error.stackTraceLimit = 50;
  try {
    const loaded: Record<string, unknown> = Object(await jiti.import(path));
    return loaded.__esModule || types.isModuleNamespaceObject(loaded) ? await loaded.default : loaded;
  } catch (error) {
    const { at = path, line } = placeOf(error);
    const remedy = tsconfigFault
      ? `No path alias works, since tsconfig.json could not be read: ${tsconfigFault}`
      : 'Install it in this project, or mend the import.';
    const reason = messageOf(error).replace(/\nRequire stack:.*/s, () => `. ${remedy}`);
    const name = at === path ? file : relative('.', at);
    const message = `${name}${line ? `:${line}` : ''} could not be loaded. ${reason.replace(/\s+/g, ' ').trim()}`;
    throw new ImportError(message, at);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A production install often lacks the package that a tsconfig extends. That matters only to a config with aliases. */
function loaderFor(path: string): { jiti: Jiti; tsconfigFault?: string } {
  const { createJiti } = require('jiti') as typeof import('jiti');
  try {
    return { jiti: createJiti(path, { interopDefault: false, tsconfigPaths: true }) };
  } catch (error) {
    return { jiti: createJiti(path, { interopDefault: false }), tsconfigFault: messageOf(error) };
  }
}

/** The first of the user's files in a stack. A parser and `require` name theirs on a line of the message. */
function placeOf(error: unknown): { at?: string; line?: string } {
  const place = /(?:^\s*(?:at |- )?(?:async )?|\()((?:file:\/\/|[A-Z]:)?[\\/].*?\.[cm]?[jt]sx?)(?::(\d+):\d+)?\)?$/gm;
  const places = [...String(Object(error).stack).matchAll(place)]
    .map(([, at = '', line]) => ({ at: at.startsWith('file:') ? fileURLToPath(at) : at, line }))
    .filter(({ at }) => isOwnCode(at) && existsSync(at));
  return places.find(({ at, line }) => line && at === places[0]?.at) ?? places[0] ?? {};
}
