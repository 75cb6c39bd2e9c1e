import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { encryptionFromEnv, startCodecServer } from '../../client';
import { findConfig } from '../config';
import { interruption } from '../exit';
import { type ConfigFlags, configFlag, jsonFlag, port, repeatable } from '../options';
import { note, print, report } from '../output';

interface Flags extends ConfigFlags {
  origin?: string[];
  port?: number;
  host?: string;
}

export function define(command: Command): void {
  command
    .option('--origin <url>', 'a UI that may call, as in http://127.0.0.1:8233; repeat it for more', repeatable)
    .option('--port <port>', 'the port (default: a free one)', port)
    .option('--host <host>', 'where to listen (default: 127.0.0.1)')
    .addOption(configFlag())
    .addOption(jsonFlag())
    .action(serve);
}

async function serve(flags: Flags): Promise<void> {
  const codec = (await findConfig(flags))?.encryption ?? encryptionFromEnv();
  if (!codec)
    throw new Error('There is no key to decrypt with. Set PERDURE_ENCRYPTION_KEYS, or encryption in the config.');
  const chosen = process.env.PERDURE_CODEC_TOKEN;
  const { origin: origins, port, host } = flags;
  const server = await startCodecServer({ codec, token: chosen || randomUUID(), origins, port, host });
  const stopped = interruption();
  // A lasting token stays out of the logs. One made here has no other way to reach its user.
  const endpoint = chosen ? `${server.url}/$PERDURE_CODEC_TOKEN` : server.endpoint;
  report(flags, { url: server.url, endpoint }, () => print(endpoint));
  note("Enter this endpoint in the UI's codec settings. Whoever has it can decrypt.");
  if (!origins) note("No web page may call it yet. Pass the UI's address as --origin.", 'yellow');
  await stopped;
  await server.stop();
}
