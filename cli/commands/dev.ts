import type { Command } from 'commander';
import type { DevFlags } from '../dev/messages';
import { Reloader } from '../dev/reloader';
import { interruption } from '../exit';
import { port, queueFlag, withServerFlags } from '../options';
import { note, printTable, report } from '../output';
import { givenAddress, reachServer } from '../server';

export function define(command: Command): void {
  command
    .option('--port <port>', "the server's port (default: the last one, else 7233, else a free one)", port)
    .option('--ui-port <port>', "the UI's port (default: the last one, else 8233, else a free one)", port)
    .option('--console-port <port>', "the console's port (default: 8234, else a free one)", port)
    .addOption(queueFlag());
  withServerFlags(command).action(dev);
}

async function dev(flags: DevFlags): Promise<void> {
  const { taskQueue } = flags;
  const given = givenAddress(flags);
  if (given && (flags.port ?? flags.uiPort) !== undefined)
    throw new Error(`No server is started while an address is set (${given}). Unset it, or name no port.`);
  const stopped = interruption();
  const reloader = new Reloader(flags);
  const first = await Promise.race([reloader.load(), stopped]);
  if (typeof first === 'number') return reloader.stop();
  // As a user of the server, this process keeps it up between one worker and the next.
  const server = await reachServer(flags);

  const { address, ui, link, agents } = first;
  report(flags, { address, ui, console: link, taskQueue, agents }, () => {
    const work = agents.length
      ? `${agents.join(', ')} on the task queue ${taskQueue}`
      : 'none, since there is no config. "perdure init" makes one.';
    printTable(['Temporal', address], [...(ui ? [['UI', ui]] : []), ['Console', link], ['Worker', work]]);
    note('Edits are loaded as you save them. Ctrl-C stops, and open runs go on at the next start.', 'dim');
  });
  await Promise.race([reloader.watch(), stopped]);
  if (agents.length) note('Letting calls in flight finish. Ctrl-C again stops at once.');
  await reloader.stop();
  await server.stop?.();
}
