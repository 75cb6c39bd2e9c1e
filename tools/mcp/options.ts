import { z } from 'zod';
import type { Duration } from '../../contracts/rules/duration';
import type { JsonObject } from '../../contracts/rules/json';
import { duration, type Fields, settings, text } from '../../util/option-schemas';
import { parseOptions } from '../../util/options';
import { TOOL_FIELDS } from '../define/assemble';
import { POLICY_FIELDS } from '../define/policy';
import type { PolicyOptions, RunContext, SharingOptions, ToolBehaviour } from '../tool';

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

/** The settings of one of an MCP server's tools. */
export interface McpToolOptions extends SharedOptions, SharingOptions, Omit<ToolBehaviour<JsonObject, unknown>, 'run'> {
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

/** The options of `mcpTools`: a `command` to start or a `url` to reach, and the settings of its tools. */
export type McpOptions = (Stdio | Http) &
  SharedOptions & {
    /** Names the server in messages, and gives the default prefix. */
    name: string;
    /** Put before each tool's name. Default: `name` and an underscore. */
    prefix?: string;
    /** The only tools to offer, by the server's names. A name that the server lacks gives a warning. Default: all. */
    allow?: string[];
    /**
     * Settings for single tools, by the server's names. They take precedence over those for the whole server. A name
     * that the server lacks stops the worker from starting, since a misspelling would leave a tool without its
     * approval.
     */
    tools?: Record<string, McpToolOptions>;
    /** For starting the server, and for each page of its list. Default 30 s. */
    connectTimeout?: Duration;
  };

const SHARED_FIELDS = {
  ...POLICY_FIELDS,
  version: TOOL_FIELDS.version,
  needsApproval: TOOL_FIELDS.needsApproval,
  errorEffect: z.enum(['none', 'unknown']).optional(),
} satisfies Fields<SharedOptions>;

export const SHARED_SETTINGS = Object.keys(SHARED_FIELDS) as (keyof SharedOptions)[];

const SERVER_FIELDS = {
  ...SHARED_FIELDS,
  name: z.string('must be 1 to 63 letters, digits, _ or -').regex(/^[\w-]{1,63}$/),
  prefix: z
    .string('must be at most 64 letters, digits, _ or -')
    .regex(/^[\w-]{0,64}$/)
    .optional(),
  allow: z.array(z.string(), 'must be a list of tool names').optional(),
  tools: z
    .record(z.string(), settings({ ...TOOL_FIELDS, ...SHARED_FIELDS } satisfies Fields<McpToolOptions>).partial())
    .optional(),
  connectTimeout: duration().default(30_000),
};

// Not `z.record`, which refuses `process.env`.
const variables = z.looseObject({}, 'must be an object of names and values').optional();

const STDIO = settings({
  ...SERVER_FIELDS,
  command: text,
  args: z.array(z.coerce.string()).optional(),
  env: variables,
  cwd: z.string().optional(),
});

const HTTP = settings({
  ...SERVER_FIELDS,
  url: z
    .url({ protocol: /^https?$/, abort: true, error: 'must start with http:// or https://' })
    .refine(
      (url) => !new URL(url).username && !new URL(url).password,
      'holds credentials. Move them to an Authorization header',
    ),
  headers: variables,
});

/** Refuses what can be known to be wrong before the server is reached. */
export function checkOptions(options: McpOptions, owner: string): { connectTimeout: number } {
  if (!options?.command === !options?.url)
    throw new Error(`${owner}: give either command, for a server on stdio, or url, for one on HTTP.`);
  return parseOptions(options.url ? HTTP : STDIO, options, owner);
}
