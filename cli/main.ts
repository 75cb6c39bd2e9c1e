#!/usr/bin/env node
import { resolve } from 'node:path';
import { Command } from 'commander';
import { createJiti } from 'jiti';
import type { Config } from '../index';
import { createWorker } from '../worker';

const program = new Command('perdure');
program
  .command('worker')
  .requiredOption('--config <file>')
  .option('--task-queue <name>')
  .action(async ({ config, taskQueue }: { config: string; taskQueue?: string }) => {
    const loaded = await createJiti(__filename).import<Config>(resolve(config), { default: true });
    await (await createWorker({ ...loaded, taskQueue })).run();
  });
void program.parseAsync();
