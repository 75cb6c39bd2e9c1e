import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until the probe gives something, and resolves to that. */
export async function until(probe, what = String(probe)) {
  for (const end = Date.now() + 90_000; Date.now() < end; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}
