export { type EmbeddedServer, findServer } from '../../temporal/find-server';
export { type FindCliOptions, findTemporalCli } from './find-cli.js';
export { type ServerOptions, startServer } from './start-server.js';
