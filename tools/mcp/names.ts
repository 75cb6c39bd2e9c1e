import { createHash } from 'node:crypto';

/**
 * A stand-in for a name that the API refuses. It depends on that name alone, so no change to a server's list can make
 * a name that a run has pinned point at another tool.
 */
export function standIn(name: string, length: number): string {
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `${name.replace(/[^\w-]+/g, '_').slice(0, length - hash.length - 1)}_${hash}`;
}
