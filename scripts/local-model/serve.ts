// `npm run local-model [PORT]`: serves the local model until Ctrl-C, for a config that `perdure init --local` wrote.
import { startLocalModel } from './start';

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());
startLocalModel(Number(process.argv[2] ?? 8080)).then(
  ({ name, baseURL }) => console.log(`${name} is at ${baseURL}. Ctrl-C stops it.`),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);
