export { type FindCliOptions, findTemporalCli } from './find-cli.js';
export { type EmbeddedServer, findServer, type ServerOptions, startServer } from './start-server.js';
