import { type Command, Option } from 'commander';
import { type Embedder, embeddings, localEmbeddings } from '../../index';
import { type IndexProgress, indexDocuments } from '../../tools/builtin';
import { count } from '../../util/count';
import { type ConfigFlags, jsonFlag, wholeNumber } from '../options';
import { isTerminal, print, report } from '../output';

interface Flags extends ConfigFlags {
  index?: string;
  localEmbeddings?: boolean;
  embeddingsUrl?: string;
  embeddingsModel?: string;
  embeddingsBatchSize?: number;
}

const BAR_WIDTH = 20;
const CLEAR_LINE = '\r\x1b[K';

export function define(command: Command): void {
  command
    .argument('<folder>', 'holds the documents: Markdown, text, HTML, PDF, Office, CSV or JSON files')
    .option('--index <file>', 'the index (default: .perdure/documents.db)')
    .addOption(
      new Option('--local-embeddings', 'adds semantic search, with a model that runs here').conflicts([
        'embeddingsUrl',
        'embeddingsBatchSize',
      ]),
    )
    .option('--embeddings-url <url>', 'adds it with an endpoint, whose key is read from PERDURE_EMBEDDINGS_API_KEY')
    .option('--embeddings-model <name>', 'the model at that endpoint, or another local one')
    .option('--embeddings-batch-size <n>', 'chunks in one request, which has 30 s (default: 64)', wholeNumber(1))
    .addOption(jsonFlag())
    .action(index);
}

function chooseEmbedder(flags: Flags, command: Command): Embedder | undefined {
  const { embeddingsUrl: baseURL, embeddingsModel: model, embeddingsBatchSize: batchSize } = flags;
  if (flags.localEmbeddings) return localEmbeddings({ model });
  if (!baseURL !== !model) command.error('error: Give --embeddings-url and --embeddings-model together.');
  const apiKey = process.env.PERDURE_EMBEDDINGS_API_KEY;
  return baseURL && model ? embeddings({ baseURL, model, apiKey, batchSize }) : undefined;
}

async function index(folder: string, flags: Flags, command: Command): Promise<void> {
  const embedder = chooseEmbedder(flags, command);
  const onProgress = isTerminal(process.stderr) ? drawBar : undefined;
  const result = await indexDocuments({ folder, index: flags.index, embeddings: embedder, onProgress }).finally(
    () => onProgress && process.stderr.write(CLEAR_LINE),
  );
  const { added, updated, removed, unchanged, chunks, skipped, warnings = [], mode } = result;
  report(flags, result, () => {
    for (const { path, message } of warnings) print(`Warning for ${path}: ${message}`, 'yellow');
    for (const { path, reason, kept } of skipped)
      print(`Skipped ${path}: ${reason}${kept ? ' Its earlier text stays in the index.' : ''}`, 'yellow');
    print(
      `Files: ${added} added, ${updated} updated, ${removed} removed, ${unchanged} unchanged, ${skipped.length} skipped.`,
    );
    print(
      `The index holds ${count(chunks, 'chunk')}, searched by ${mode === 'hybrid' ? 'meaning and by words' : 'words alone (BM25)'}.`,
    );
  });
  if (added + updated + unchanged > 0) return;
  const [first] = skipped.toSorted((a, b) => Number(a.path.startsWith('.')) - Number(b.path.startsWith('.')));
  const reason = first ? `${first.path}: ${first.reason}` : 'It is empty. Give the folder that holds the documents.';
  throw new Error(`Nothing in ${folder} could be read. ${reason}`);
}

function drawBar({ phase, done, total }: IndexProgress): void {
  const bar = '█'.repeat(Math.floor((BAR_WIDTH * done) / (total || 1))).padEnd(BAR_WIDTH, '░');
  process.stderr.write(`${CLEAR_LINE}${bar} ${phase} ${done}/${count(total, phase === 'reading' ? 'file' : 'chunk')}`);
}
