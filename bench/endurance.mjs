// Measures long runs, large results, recovery and waiting runs on real worker processes, with a scripted model. It needs Linux.
//
//   npm run build && node bench/endurance.mjs [recovery] [result] [turns] [waiting] [--turns 10000] [--runs 10000] [--rounds 3]
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { recovery } from './endurance/recovery.mjs';
import { result } from './endurance/result.mjs';
import { turns } from './endurance/turns.mjs';
import { waiting } from './endurance/waiting.mjs';

const PARTS = { recovery, result, turns, waiting };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    turns: { type: 'string', default: '10000' },
    runs: { type: 'string', default: '10000' },
    rounds: { type: 'string', default: '3' },
  },
});
const sizes = { turns: Number(values.turns), runs: Number(values.runs), rounds: Number(values.rounds) };
const names = positionals.length ? positionals : Object.keys(PARTS);
if (!names.every((name) => Object.hasOwn(PARTS, name))) throw new Error(`The parts are ${Object.keys(PARTS)}.`);
if (!(sizes.turns >= 100 && sizes.turns % 100 === 0 && sizes.runs >= 1 && sizes.rounds >= 1))
  throw new Error('--turns takes a multiple of 100, and --runs and --rounds a number from 1.');

process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}. The model is scripted.`);
for (const name of names) {
  console.log(`\n${name}`);
  const targets = await PARTS[name](sizes);
  for (const [target, met] of Object.entries(targets)) console.log(`${met ? 'met' : 'MISSED'}: ${target}`);
  console.log(`Load average over the last 5 minutes: ${loadavg()[1].toFixed(1)}`);
  if (Object.values(targets).includes(false)) process.exitCode = 1;
}
