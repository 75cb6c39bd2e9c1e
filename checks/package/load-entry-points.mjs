// Runs in the user's project. Prints the exports of each entry point: by require, and those that import agrees on.
import { createRequire } from 'node:module';

const loaded = {};
for (const entry of process.argv.slice(2)) {
  const [esm, cjs] = [await import(entry), createRequire(import.meta.url)(entry)];
  const required = Object.keys(cjs);
  loaded[entry] = { required, imported: required.filter((name) => esm[name] && esm[name] === cjs[name]) };
}
console.log(JSON.stringify(loaded));
