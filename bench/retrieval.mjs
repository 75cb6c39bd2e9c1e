// Measures search_documents in the built package: recall@5 on XQuAD, then BM25 time over 100,000 chunks.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { parseArgs } from 'node:util';
import { documentSearchTool, indexDocuments } from 'perdure/tools';

const TARGET = { recall: 0.98, ms: 50 };
const FILES = 5000;
const CHUNKS_IN_FILE = 20;

const { values, positionals } = parseArgs({ options: { 'recall-only': { type: 'boolean' } }, allowPositionals: true });
if (positionals.length !== 1) {
  console.error('Usage: node bench/retrieval.mjs DATA_DIR [--recall-only]\nDATA_DIR holds retrieval/xquad.en.json.');
  process.exit(2);
}
const articles = JSON.parse(readFileSync(join(positionals[0], 'retrieval/xquad.en.json'), 'utf8')).data;
const paragraphs = articles.flatMap(({ paragraphs }, article) => paragraphs.map((each) => ({ ...each, article })));
const questions = paragraphs.flatMap(({ qas, context, article }, paragraph) =>
  qas.map(({ question, answers: [answer] }) => ({ question, answer, context, article, paragraph })),
);
const scratch = mkdtempSync(join(tmpdir(), 'perdure-retrieval-'));

/** Files are named by number, so that no name gives an answer away. */
async function build(name, count, textOf) {
  const folder = join(scratch, name);
  const index = `${folder}.db`;
  mkdirSync(folder);
  for (let i = 0; i < count; i++) writeFileSync(join(folder, `_${i}_.md`), textOf(i));
  const started = performance.now();
  const { chunks } = await indexDocuments({ folder, index });
  const tool = documentSearchTool({ index });
  async function search(query) {
    const { value } = await tool.parseInput({ query });
    return (await tool.run(value, { signal: new AbortController().signal })).results;
  }
  return { search, chunks, seconds: (performance.now() - started) / 1000, bytes: statSync(index).size };
}

/** A hit is a chunk of the right file that holds the answer at its marked place, told by the text on one side. */
async function recall(layout, texts) {
  const { search, chunks } = await build(layout, texts.length, (i) => texts[i]);
  const flat = (text) => text.normalize().replace(/\s+/g, ' ').trim();
  let hits = 0;
  for (const { question, answer, context, [layout]: file } of questions) {
    const [start, end] = [answer.answer_start, answer.answer_start + answer.text.length];
    const spans = [context.slice(Math.max(0, start - 20), end), context.slice(start, end + 20)].map(flat);
    const holds = ({ source, content }) => source === `_${file}_.md` && spans.some((s) => flat(content).includes(s));
    if ((await search(question)).some(holds)) hits++;
  }
  const share = hits / questions.length;
  const figure = `${(share * 100).toFixed(2)}% (${hits} of ${questions.length}, ${chunks} chunks)`;
  console.log(`recall@5, one file for each ${layout}: ${figure}${share < TARGET.recall ? ' MISSED' : ''}`);
  if (share < TARGET.recall) process.exitCode = 1;
}

/**
 * Each chunk is 150 words drawn from XQuAD's running text, so the questions' words are as frequent as there. One word
 * in ten comes from a Zipf tail of made-up words, for the vocabulary of a large collection.
 */
function syntheticFiles() {
  const words = paragraphs.flatMap(({ context }) => context.match(/[\p{L}\p{N}]+/gu));
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const word = () =>
    random() < 0.1 ? `x${Math.floor(500_000 ** random()).toString(36)}` : words[Math.floor(random() * words.length)];
  const chunk = () => `${Array.from({ length: 150 }, word).join(' ')}.`;
  return () => Array.from({ length: CHUNKS_IN_FILE }, chunk).join('\n\n');
}

async function speed() {
  const { search, chunks, seconds, bytes } = await build('large', FILES, syntheticFiles());
  console.log(`indexed ${chunks} chunks in ${seconds.toFixed(0)} s, ${(bytes / 2 ** 20).toFixed(0)} MiB`);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  // On a busy machine, processor time is the fairer of the two.
  const times = { elapsed: [], processor: [] };
  delay.enable();
  for (const { question } of questions) {
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    await search(question);
    const { user, system } = process.cpuUsage(cpu);
    times.elapsed.push(performance.now() - started);
    times.processor.push((user + system) / 1000);
  }
  for (const [clock, list] of Object.entries(times)) {
    list.sort((a, b) => a - b);
    const at = (share) => list[Math.ceil(share * list.length) - 1].toFixed(1);
    const verdict = at(0.95) < TARGET.ms ? '' : ' MISSED at p95';
    console.log(`BM25, ${clock} time: median ${at(0.5)} ms, p95 ${at(0.95)} ms, slowest ${at(1)} ms${verdict}`);
    if (verdict) process.exitCode = 1;
  }
  console.log(`longest event loop delay: ${(delay.max / 1e6).toFixed(1)} ms`);
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`);
}

try {
  const textsOf = (list) => list.map(({ context }) => context);
  await recall('paragraph', textsOf(paragraphs));
  await recall(
    'article',
    articles.map(({ paragraphs }) => textsOf(paragraphs).join('\n\n')),
  );
  if (!values['recall-only']) await speed();
} finally {
  rmSync(scratch, { recursive: true });
}
