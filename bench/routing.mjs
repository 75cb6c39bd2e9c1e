// Times the lexical router over 1,000 generated tools. Run `npm run build` first.
import { createRequire } from 'node:module';
import { cpus } from 'node:os';

const { lexicalRouter } = createRequire(import.meta.url)('perdure');
const TOOLS = 1000;
const QUERIES = 1000;
const TARGET_MS = 5;

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
const pick = (items) => items[Math.floor(random() * items.length)];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

// As in real text, a few words are in most tools and most words are in few.
const vocabulary = times(5000, () => times(3, () => pick('bcdfghklmnprstv') + pick('aeiou')).join(''));
const word = () => vocabulary[Math.floor(vocabulary.length ** random()) - 1];
const sentence = (length) => times(length, word).join(' ');
const parameter = () => [word(), { type: 'string', description: sentence(12) }];
const tools = times(TOOLS, (i) => ({
  name: `${word()}_${word()}_${i}`,
  description: sentence(25),
  inputSchema: { type: 'object', properties: Object.fromEntries(times(5, parameter)) },
}));

const router = lexicalRouter();
async function time(catalog) {
  const query = sentence(20);
  const start = performance.now();
  const ranked = await router.rank(query, catalog, 10);
  const ms = performance.now() - start;
  if (ranked.length !== 10) throw new Error(`Only ${ranked.length} tools were ranked.`);
  return ms;
}

async function report(label, count, catalog) {
  const all = [];
  for (let i = 0; i < count; i++) all.push(await time(catalog()));
  const at = (share) => all.toSorted((a, b) => a - b)[Math.floor(share * count)];
  console.log(`${label}: median ${at(0.5).toFixed(2)} ms, 95th percentile ${at(0.95).toFixed(2)} ms`);
  return at(0.5);
}

console.log(`${TOOLS} tools, Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
console.log(`first query, with indexing: ${(await time(tools)).toFixed(0)} ms`);
const median = await report('the same array', QUERIES, () => tools);
await report('a new deep copy each time', 20, () => structuredClone(tools));
if (median >= TARGET_MS) {
  console.error(`The median is over the target of ${TARGET_MS} ms.`);
  process.exitCode = 1;
}
