import { toMs } from '../../contracts/duration';
import type { ToolSource } from '../tool';
import type * as Server from './open-server';
import { checkOptions, type McpOptions } from './options';

/** The tools of an MCP server, to put among an agent's `tools`. Each worker connects when it starts. */
export function mcpTools(options: McpOptions): ToolSource {
  const owner = `MCP server ${JSON.stringify(options.name)}`;
  checkOptions(options, owner);
  const timeout = toMs(options.connectTimeout ?? '30s', `${owner}: connectTimeout`);
  return {
    async open({ warn }) {
      // Ajv and the MCP client load here, so that an agent with no MCP server pays for neither.
      const { openServer } = require('./open-server') as typeof Server;
      return openServer(options, timeout, owner, warn);
    },
  };
}
