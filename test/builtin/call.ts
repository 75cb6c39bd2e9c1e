import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Tool, ToolContext, ToolSource } from '../../tools/tool';

export async function open(source: ToolSource) {
  const { tools, close } = await source.open({ warn() {} });
  return { tool: tools[0], close };
}

/** Runs a tool through its input and output contracts. */
export async function call(tool: Tool, args: object, context: Partial<ToolContext> = {}) {
  const input = await tool.parseInput(args);
  if (!input.ok) throw new Error(`Refused: ${JSON.stringify(input.errors)}`);
  const defaults = {
    idempotencyKey: 'key',
    attempt: 1,
    signal: new AbortController().signal,
    runId: 'run',
    context: {},
  };
  const output = await tool.parseOutput(await tool.run(input.value, { ...defaults, ...context }));
  if (!output.ok) throw new Error(`Bad output: ${JSON.stringify(output.errors)}`);
  return output.value;
}

/** Why a tool refuses these arguments, as `field: issue` lines. Empty if it takes them. */
export async function refusal(tool: Tool, args: object) {
  const input = await tool.parseInput(args);
  return input.ok ? '' : input.errors.map(({ field, issue }) => `${field}: ${issue}`).join('\n');
}

/** The live processes, with the seconds of CPU that each has used. */
export function processes() {
  return execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,stat=,time=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => state && !state.startsWith('Z'))
    .map(([pid, parent, , time, ...args]) => ({
      pid: Number(pid),
      parent: Number(parent),
      cpu: time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0),
      command: args.join(' '),
    }));
}

export const childrenOf = (pid: number, command: string) =>
  processes().filter((child) => child.parent === pid && child.command.includes(command));

/** Runs `script` in a process of its own, with the built package's tools as `tools`. */
export function startOwner(script: string) {
  const entry = JSON.stringify(join(__dirname, '../../dist/tools/builtin'));
  const code = `const tools = require(${entry}); (async () => { ${script} })()`;
  return spawn(process.execPath, ['-e', code], { env: {}, stdio: ['ignore', 'pipe', 'inherit'] });
}
