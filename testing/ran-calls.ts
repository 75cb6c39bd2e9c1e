import type { Tool } from '../index';

/** One attempt of a tool's `run`. */
export interface RanCall {
  tool: string;
  /** As the tool got it. */
  input: unknown;
  attempt: number;
}

/** Wraps tools so that each attempt is added to `calls`. A tool that agents share stays one tool. */
export function notingIn(calls: RanCall[]): (tool: Tool) => Tool {
  const wrapped = new WeakMap<Tool, Tool>();
  return (tool) => {
    const run: Tool['run'] = (input, context) => {
      calls.push({ tool: tool.name, input, attempt: context.attempt });
      return tool.run(input, context);
    };
    if (!wrapped.has(tool)) wrapped.set(tool, { ...tool, run });
    return wrapped.get(tool) as Tool;
  };
}
