import type { Duration } from '../../contracts/duration';
import type { JsonObject } from '../../contracts/json';
import { refuseUnknownSettings } from '../../contracts/settings';
import { TOOL_SETTINGS } from '../assemble-tool';
import { POLICY_SETTINGS, toPolicy } from '../policy';
import type { PolicyOptions, RunContext, ToolBehaviour } from '../tool';

/** What can be set for all of a server's tools, and for each. Functions get the arguments under the server's names. */
interface SharedOptions extends PolicyOptions {
  /** Default 1. Raise it when the server changes what its arguments mean. */
  version?: number;
  needsApproval?: boolean | ((args: JsonObject, run: { context: RunContext }) => boolean | Promise<boolean>);
  /**
   * For `once`: what an error result says about the effect. Default `'none'`. Choose `'unknown'` for a server that can
   * report an error after it has acted, such as one that passes on an upstream timeout.
   */
  errorEffect?: 'none' | 'unknown';
}

export interface McpToolOptions extends SharedOptions, Omit<ToolBehaviour<JsonObject, unknown>, 'run'> {
  /** Replaces the whole name that the model sees. */
  name?: string;
  /** Replaces the server's description. */
  description?: string;
  fallback?: NonNullable<unknown> | null | ((args: JsonObject) => unknown);
  deprecated?: string;
}

interface Stdio {
  /** The program to start. It is run directly, with no shell. */
  command: string;
  args?: string[];
  /** Added to `HOME`, `LOGNAME`, `PATH`, `SHELL`, `TERM` and `USER`. The server inherits no other variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  url?: never;
}

interface Http {
  /** A streamable HTTP endpoint. */
  url: string;
  headers?: Record<string, string | undefined>;
  command?: never;
}

export type McpOptions = (Stdio | Http) &
  SharedOptions & {
    /** Names the server in messages, and gives the default prefix. */
    name: string;
    /** Put before each tool's name. Default: `name` and an underscore. */
    prefix?: string;
    /** The only tools to offer, by the server's names. Default: all. */
    allow?: string[];
    /** Settings for single tools, by the server's names. They take precedence over those of the server. */
    tools?: Record<string, McpToolOptions>;
    /** For starting the server, and for each page of its list. Default 30 s. */
    connectTimeout?: Duration;
  };

export const SHARED_SETTINGS = [...POLICY_SETTINGS, 'version', 'needsApproval', 'errorEffect'] as const;

/** Refuses what can be known to be wrong before the server is reached. */
export function checkOptions(options: McpOptions, owner: string): void {
  const { name, prefix = '', command, url, allow = [], tools = {} } = options;
  const demand = (holds: unknown, rule: string): void => {
    if (!holds) throw new Error(`${owner}: ${rule}.`);
  };
  demand(typeof name === 'string' && /^[\w-]{1,63}$/.test(name), 'name must be 1 to 63 letters, digits, _ or -');
  demand(/^[\w-]{0,64}$/.test(prefix), 'prefix must be at most 64 letters, digits, _ or -');
  demand(!command !== !url, 'give either command, for a server on stdio, or url, for one on HTTP');
  const own = ['name', 'prefix', 'allow', 'tools', 'connectTimeout'];
  const transport = url ? ['url', 'headers'] : ['command', 'args', 'env', 'cwd'];
  refuseUnknownSettings(options, [...own, ...transport, ...SHARED_SETTINGS], owner);
  if (url) {
    // The address is never printed, since it may hold a token.
    demand(URL.canParse(url) && /^https?:$/.test(new URL(url).protocol), 'url must start with http:// or https://');
    demand(
      !new URL(url).username && !new URL(url).password,
      'move the credentials from url to an Authorization header',
    );
  }
  demand(Array.isArray(allow), 'allow must be a list of tool names');
  for (const { errorEffect = 'none' } of [options, ...Object.values(tools)])
    demand(['none', 'unknown'].includes(errorEffect), "errorEffect must be 'none' or 'unknown'");
  toPolicy({ ...options, effect: options.effect ?? 'once' }, owner);
  for (const [tool, settings] of Object.entries(tools)) {
    refuseUnknownSettings(settings, [...TOOL_SETTINGS, 'errorEffect'], `${owner}: tools.${tool}`);
    toPolicy({ effect: 'once', ...settings }, `${owner}: tools.${tool}`);
  }
}
