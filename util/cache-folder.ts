import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where downloaded programs and models are kept, for all of a user's projects. */
export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'perdure');
}
