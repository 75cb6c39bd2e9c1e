// Removes a guard from a copy of the built package, to show that the checks notice.
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_DIR } from '../../test/support/fleet';

/** Code in the workflow bundle, and what replaces it. */
export const GUARDS = {
  /** A `once` tool is then retried like any other. */
  'retry-guard': ["policy.effect === 'once' && failure.type !== 'Declined'", 'false'],
  /** An earlier call with the same key then stops nothing. */
  'key-guard': ["earlier && earlier.state !== 'freed'", 'false'],
  /** Runs then do not ask each other. */
  'shared-key': ['this.verdict = verdict;', 'this.verdict = { ...verdict, shared: undefined };'],
  /** Each of a tool's functions then parses the arguments for itself. */
  pin: ['pin: verdict.pin,', 'pin: undefined,'],
  /** No call then waits for its approval. */
  approval: ['verdict.approval && !call.approved.includes(verdict.approval)', 'false'],
};

/** The folder of the copy, which lasts until this process exits. */
export function packageWithout(guard: keyof typeof GUARDS): string {
  const bundle = 'dist/workflow-bundle.js';
  const [before = '', after] = GUARDS[guard];
  const pieces = readFileSync(join(PACKAGE_DIR, bundle), 'utf8').split(before);
  if (pieces.length !== 2)
    throw new Error(
      `The patch for ${guard} no longer applies: ${bundle} holds "${before}" ${pieces.length - 1} times, ` +
        'not once. Update GUARDS in bench/chaos/sabotage.ts.',
    );
  const copy = mkdtempSync(join(tmpdir(), 'perdure-sabotaged-'));
  process.once('exit', () => rmSync(copy, { recursive: true, force: true }));
  for (const name of ['package.json', 'dist']) cpSync(join(PACKAGE_DIR, name), join(copy, name), { recursive: true });
  symlinkSync(realpathSync(join(PACKAGE_DIR, 'node_modules')), join(copy, 'node_modules'));
  writeFileSync(join(copy, bundle), pieces.join(after));
  return copy;
}
