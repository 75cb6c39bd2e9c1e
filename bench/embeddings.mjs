// Measures recall@10 by words alone, and fused with the local embedder, on the routing sets and on XQuAD.
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { embeddingRouter, evaluateRouter, lexicalRouter, localEmbeddings } from 'perdure';
import { documentSearchTool, indexDocuments } from 'perdure/tools';

const [data, model] = process.argv.slice(2);
if (!data) {
  console.error('Usage: node bench/embeddings.mjs DATA_DIR [MODEL]\nDATA_DIR holds routing/ and retrieval/.');
  process.exit(2);
}
/** It exits 1 when fusing is worse than words alone, or than these. The target for bfcl-live, 97, is not yet met. */
const FLOORS = { 'bfcl-curated': 99, 'bfcl-live': 96, toole: 85, xquad: 99 };
const read = (path) => JSON.parse(readFileSync(join(data, path), 'utf8'));

// A query comes up in several pools.
const embedder = localEmbeddings({ model });
const vectors = new Map();
const embeddings = {
  model: embedder.model,
  async embed(texts) {
    for (const text of texts) if (!vectors.has(text)) vectors.set(text, (await embedder.embed([text]))[0]);
    return texts.map((text) => vectors.get(text));
  },
};

/** Over ten seeded pools of 150 tools, and the queries that each pool can answer. */
async function routingRecall(router, { tools, queries }) {
  let [found, asked] = [0, 0];
  for (let seed = 0; seed < 10; seed++) {
    const place = ({ name }) => createHash('sha256').update(`${seed}${name}`).digest().readUInt32BE();
    const pool = tools.toSorted((a, b) => place(a) - place(b)).slice(0, 150);
    const answerable = queries.filter(({ gold }) => gold.every((name) => pool.some((tool) => tool.name === name)));
    const { recall } = await evaluateRouter(router, pool, answerable, [10]);
    found += recall[0].recall * answerable.length;
    asked += answerable.length;
  }
  return (100 * found) / asked;
}

/** With a file for each paragraph, the share of questions whose paragraph is among the first ten chunks. */
async function documentRecall(options) {
  const paragraphs = read('retrieval/xquad.en.json').data.flatMap((article) => article.paragraphs);
  const scratch = mkdtempSync(join(tmpdir(), 'perdure-embeddings-'));
  const [folder, index] = [join(scratch, 'pages'), join(scratch, 'index.db')];
  mkdirSync(folder);
  for (const [i, { context }] of paragraphs.entries()) writeFileSync(join(folder, `_${i}_.md`), context);
  await indexDocuments({ folder, index, ...options });
  const tool = documentSearchTool({ index, ...options });
  const hits = [];
  for (const [i, { qas }] of paragraphs.entries())
    for (const { question } of qas) {
      const { value } = await tool.parseInput({ query: question, top_k: 10 });
      const { results } = await tool.run(value, { signal: new AbortController().signal });
      hits.push(results.some(({ source }) => source === `_${i}_.md`));
    }
  rmSync(scratch, { recursive: true });
  return (100 * hits.filter(Boolean).length) / hits.length;
}

for (const [name, floor] of Object.entries(FLOORS)) {
  const set = name !== 'xquad' && read(`routing/${name}.json`);
  const lexical = await (set ? routingRecall(lexicalRouter(), set) : documentRecall({}));
  const fused = await (set ? routingRecall(embeddingRouter({ embeddings }), set) : documentRecall({ embeddings }));
  const missed = fused < Math.max(floor, lexical);
  console.log(`${name}: recall@10 ${lexical.toFixed(1)} by words, ${fused.toFixed(1)} fused${missed ? ' MISSED' : ''}`);
  if (missed) process.exitCode = 1;
}
