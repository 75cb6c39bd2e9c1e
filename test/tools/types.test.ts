import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

test('types are inferred from schemas and configs, in tools, the client and the workflow example', () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --module node16 --target es2023 --lib es2024 --types node';
  const files = ['inference.types.ts', '../client/client.types.ts', '../../examples/workflow/worker.ts'];
  const paths = files.map((file) => join(__dirname, file));
  const args = [require.resolve('typescript/bin/tsc'), ...flags.split(' '), ...paths];
  const { stdout, status } = spawnSync(process.execPath, args, { encoding: 'utf8', env: {} });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
