import { canonicalJson, type Json, type JsonObject, nestsDeeperThan } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import { MAX } from '../../contracts/rules/sizes';
import { clip, messageOf, nearestFirst } from '../../contracts/rules/text';
import { redactor } from '../../util/redact';
import { toContent } from '../result/content';
import type { OpenTools, Tool } from '../tool';
import { adaptTool, checkSettings } from './adapt-tool';
import { connect } from './connect';
import { McpConnection } from './connection';
import { listTools } from './list-tools';
import type { McpOptions } from './options';
import { secretsOf } from './secrets';

type Warn = (message: string) => void;

export async function openServer(
  options: McpOptions,
  timeout: number,
  owner: string,
  report: Warn,
): Promise<OpenTools> {
  const redact = redactor(secretsOf(options));
  // A server's words go to a terminal here, so they may hold no control characters.
  const say = (message: string): string => `${owner}: ${clip(redact(message).replace(/\p{Cc}+/gu, ' '), 1000)}`;
  const warn: Warn = (message) => report(say(message));
  const connection = new McpConnection(() => connect(options, timeout, redact), owner);
  const list = async (): Promise<Json[]> => {
    const session = await connection.session().catch((error) => {
      const remedy = options.url ? 'url and headers' : 'command, args and env';
      throw new Error(`cannot connect. Check its ${remedy}, or raise connectTimeout. The cause: ${messageOf(error)}`);
    });
    return listTools(session, timeout, warn).catch((error) => {
      connection.noteFailure(session, error);
      throw new Error(`cannot list its tools: ${session.explain(error)}`);
    });
  };
  const adapt = (listed: Json[]): Tool[] =>
    adaptAll(listed, options, warn, (definition) => adaptTool(definition, options, connection, redact));
  try {
    let listed = await list();
    return {
      tools: adapt(listed),
      async refresh() {
        try {
          // The first failure may only be a session that has expired.
          const now = await list().catch(list);
          if (canonicalJson(now) === canonicalJson(listed)) return undefined;
          listed = now;
          return adapt(now);
        } catch (error) {
          throw new Error(say(messageOf(error)));
        }
      },
      close: () => connection.close(),
    };
  } catch (error) {
    await connection.close();
    throw new Error(say(messageOf(error)));
  }
}

/** Leaves out a tool that cannot be used, and throws for a mistake in the user's settings. */
function adaptAll(listed: Json[], options: McpOptions, warn: Warn, adapt: (definition: JsonObject) => Tool): Tool[] {
  const leaveOut = (name: string, why: string): void =>
    warn(`the tool ${JSON.stringify(clip(name, 200))} is left out: ${why}`);
  const tools = new Map<string, Tool>();
  const givenNames = Object.values(options.tools ?? {}).map(({ name }) => name);
  for (const [name, definitions] of choose(listed, options, warn)) {
    checkSettings(mapOf(definitions[0]), options);
    let tool: Tool;
    try {
      if (nestsDeeperThan(definitions, MAX.depth)) throw new Error(`it nests more than ${MAX.depth} levels deep`);
      // Passing through toContent mends lone surrogates, which would fail every request to the model.
      const [definition, ...others] = definitions.map((one) => toContent(one).result as JsonObject);
      if (others.some((other) => canonicalJson(other) !== canonicalJson(definition)))
        throw new Error('the server lists different tools under that name');
      tool = adapt(definition as JsonObject);
    } catch (error) {
      leaveOut(name, messageOf(error));
      continue;
    }
    if (!tools.has(tool.name)) tools.set(tool.name, tool);
    else if (givenNames.includes(tool.name))
      throw new Error(`two tools are named ${tool.name}. Change the name under tools.`);
    else leaveOut(name, `another tool is named ${tool.name}. Give it a name under tools`);
  }
  return [...tools.values()];
}

/** The allowed definitions by name, sorted, so that every worker shows the same catalog whatever the server's order. */
function choose(listed: Json[], { allow, tools = {} }: McpOptions, warn: Warn): [string, Json[]][] {
  const byName = new Map<string, Json[]>();
  for (const definition of listed) {
    const { name } = mapOf(definition);
    if (typeof name === 'string' && name) byName.set(name, [...(byName.get(name) ?? []), definition]);
    else warn('a tool with no name is left out.');
  }
  const lacks = (setting: string, name: string): string =>
    `${setting} names ${name}, which the server does not have. The nearest are: ${
      nearestFirst(name, [...byName.keys()])
        .slice(0, 3)
        .join(', ') || 'none'
    }.`;
  for (const name of allow ?? []) if (!byName.has(name)) warn(lacks('allow', name));
  // A misspelt name here would leave the tool that was meant without its approval or policy.
  for (const name of Object.keys(tools)) if (!byName.has(name)) throw new Error(lacks('tools', name));
  return [...byName].filter(([name]) => allow?.includes(name) ?? true).sort(([a], [b]) => (a < b ? -1 : 1));
}
