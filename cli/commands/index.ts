import type { Command } from 'commander';
import { embeddings } from '../../index';
import { type IndexProgress, indexDocuments } from '../../tools/builtin';
import { count } from '../format';
import { type ConfigFlags, jsonFlag, wholeNumber } from '../options';
import { isTerminal, print, report } from '../output';

interface Flags extends ConfigFlags {
  index?: string;
  embeddingsUrl?: string;
  embeddingsModel?: string;
  embeddingsBatchSize?: number;
}

const BAR_WIDTH = 20;
const CLEAR_LINE = '\r\x1b[K';

export function define(command: Command): void {
  command
    .argument('<folder>', 'holds Markdown, text, HTML and PDF files')
    .option('--index <file>', 'the index (default: .perdure/documents.db)')
    .option('--embeddings-url <url>', 'adds semantic search; its key is read from PERDURE_EMBEDDINGS_API_KEY')
    .option('--embeddings-model <name>', 'the model at that endpoint')
    .option('--embeddings-batch-size <n>', 'chunks in one request, which has 30 s (default: 64)', wholeNumber(1))
    .addOption(jsonFlag())
    .action(index);
}

async function index(folder: string, flags: Flags, command: Command): Promise<void> {
  const { embeddingsUrl: baseURL, embeddingsModel: model, embeddingsBatchSize: batchSize } = flags;
  if (!baseURL !== !model) command.error('error: Give --embeddings-url and --embeddings-model together.');
  const apiKey = process.env.PERDURE_EMBEDDINGS_API_KEY;
  const embedder = baseURL && model ? embeddings({ baseURL, model, apiKey, batchSize }) : undefined;
  const onProgress = isTerminal(process.stderr) ? drawBar : undefined;
  const result = await indexDocuments({ folder, index: flags.index, embeddings: embedder, onProgress }).finally(
    () => onProgress && process.stderr.write(CLEAR_LINE),
  );
  report(flags, result, () => {
    const { added, updated, removed, unchanged, chunks, skipped, mode } = result;
    for (const { path, reason, kept } of skipped)
      print(`Skipped ${path}: ${reason}${kept ? ' Its earlier text stays in the index.' : ''}`, 'yellow');
    print(
      `Files: ${added} added, ${updated} updated, ${removed} removed, ${unchanged} unchanged, ${skipped.length} skipped.`,
    );
    print(
      `The index holds ${count(chunks, 'chunk')}, searched by ${mode === 'hybrid' ? 'meaning and by words' : 'words alone (BM25)'}.`,
    );
  });
}

function drawBar({ phase, done, total }: IndexProgress): void {
  const bar = '█'.repeat(Math.floor((BAR_WIDTH * done) / (total || 1))).padEnd(BAR_WIDTH, '░');
  process.stderr.write(`${CLEAR_LINE}${bar} ${phase} ${done}/${count(total, phase === 'reading' ? 'file' : 'chunk')}`);
}
