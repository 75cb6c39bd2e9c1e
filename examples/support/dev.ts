// `npm run dev`: `perdure dev` on the support desk, with some runs to look at and to steer.
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { createClient } from 'perdure/client';
import { startServer } from 'perdure/worker';
import { seed } from './seed';

async function main(): Promise<void> {
  // The command below joins this server.
  const address = process.env.TEMPORAL_ADDRESS || (await startServer()).address;
  const client = await createClient({ address });
  await seed(client);
  await client.close();
  console.error('The model of this support desk is scripted, so it needs no key. Open the console link below.');
  process.argv.splice(2, 0, 'dev', '--config', relative('.', join(__dirname, 'perdure.config.ts')));
  createRequire(__filename)('../../dist/cli/main.js');
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
