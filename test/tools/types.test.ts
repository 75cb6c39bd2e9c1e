import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

test('argument and result types are inferred from the schemas', () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --module node16 --target es2023 --lib es2024 --types node';
  const args = [require.resolve('typescript/bin/tsc'), ...flags.split(' '), join(__dirname, 'inference.types.ts')];
  const { stdout, status } = spawnSync(process.execPath, args, { encoding: 'utf8', env: {} });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
