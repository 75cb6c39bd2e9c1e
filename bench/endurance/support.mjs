import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createJiti } from 'jiti';

const fleets = await createJiti(import.meta.url).import('../../test/support/fleet.ts');
const config = fileURLToPath(new URL('config.mjs', import.meta.url));

export const { senderOf } = fleets;
export const call = (name, input) => ({ calls: [{ name, input }] });

/** Gives `work` a fleet, and fails if the mock refused any request. */
export async function withFleet(options, work) {
  const fleet = await fleets.startFleet({ config, ...options });
  try {
    const value = await work(fleet);
    assert.deepEqual(fleet.model.faults, []);
    return value;
  } finally {
    await fleet.close();
  }
}

/** A process's resident memory now and at its peak, in MB of 1,000,000 bytes. */
export function memoryOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const read = (field) => Math.round((new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0) * 0.001024);
  return { now: read('VmRSS'), peak: read('VmHWM') };
}
