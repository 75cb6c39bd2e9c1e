// `perdure/worker`: the worker process and the embedded server.

export { createWorker, type Worker, type WorkerOptions } from './create-worker';
export { type PruneOptions, pruneBlobs } from './prune-blobs';
export type { LogLine } from './runtime';
export { type EmbeddedServer, findServer, findTemporalCli, type ServerOptions, startServer } from './server';
