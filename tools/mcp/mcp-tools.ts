import type { ToolSource } from '../tool';
import type * as Server from './open-server';
import { checkOptions, type McpOptions } from './options';

/**
 * The tools of an MCP server, to put among an agent's `tools`. Each worker connects when it starts, and lists the tools
 * again when it plans a run. If that takes over 3 s, the run gets the last list.
 *
 * - Arguments are checked by Ajv, in the schema's draft: 06, 07, 2019-09 or 2020-12. Draft 04, or none, is rewritten as
 *   2020-12. An object with `properties` takes no other fields unless it says so. The server fills in defaults.
 * - A name that a model's API would refuse, such as `files.read` or `$top`, gets a stand-in with a hash, which is the
 *   same on every worker. A union at the root is shown as one object, and still enforced.
 * - A sloppy schema is mended. A tool is left out, with a warning, when its schema is beyond mending or too large, when
 *   two tools share its name, or when it runs only as an MCP task.
 * - Text, structured content and images reach the model, in errors too, and what is said twice is kept once. Other
 *   content becomes a note. A number that JavaScript would round becomes a string, if it was also sent as text. A
 *   result that breaks `outputSchema` arrives as `{ warning, field_errors, result }`.
 * - The next call restarts a dead process or an expired session. A `once` call is preceded by a ping. In a session,
 *   HTTP 400, 401 or 404 means that it did not run, so it can be retried in a new one. After a 503 its outcome is unknown.
 * - A message on stdio can be 32 MiB. A list can have 1,000 pages, and ends at a repeated cursor.
 */
export function mcpTools(options: McpOptions): ToolSource {
  const owner = `MCP server ${JSON.stringify(options?.name)}`;
  const { connectTimeout } = checkOptions(options, owner);
  return {
    async open({ warn }) {
      // Ajv and the MCP client load here, so that an agent with no MCP server pays for neither.
      const { openServer } = require('./open-server') as typeof Server;
      return openServer(options, connectTimeout, owner, warn);
    },
  };
}
