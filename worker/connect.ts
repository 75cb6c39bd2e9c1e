import { setTimeout as sleep } from 'node:timers/promises';
import { NativeConnection } from '@temporalio/worker';
import { messageOf } from '../contracts/rules/text';
import { type ResolvedConnection, unreachable } from '../temporal/connection';

/** Connects to Temporal, trying again for up to `patience` milliseconds. */
export async function connect(
  target: Omit<ResolvedConnection, 'namespace'>,
  patience: number,
  warn: (message: string) => void,
): Promise<NativeConnection> {
  for (let tries = 0, until = Date.now() + patience; ; tries++) {
    try {
      return await NativeConnection.connect(target);
    } catch (error) {
      const cause = /ConnectionRefused/.test(messageOf(error)) ? 'connection refused' : messageOf(error);
      if (Date.now() >= until) throw unreachable(target.address, cause);
      if (!tries) warn(`Temporal does not answer at ${target.address}. Waiting for up to ${patience / 1000} s.`);
      await sleep(Math.min(1000, until - Date.now()));
    }
  }
}
