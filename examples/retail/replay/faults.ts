// The faults of the third way. The driver plans them, a run's context carries them, and a worker suffers them.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Tool, ToolError } from 'perdure';
import type { Task } from '../data';

const TRANSIENT = ['refused', 'threw before', 'threw after'] as const;
const KILLS = ['killed after', 'killed before'] as const;
export const FAULTS = [...TRANSIENT, ...KILLS];
type Fault = (typeof FAULTS)[number];

/** By `nameOf` a call. */
export type FaultPlan = Record<string, Fault>;

function nameOf(task: string, tool: string, input: unknown): string {
  const call = JSON.stringify([task, tool, Object.entries(input as object).sort()]);
  return createHash('sha256').update(call).digest('hex').slice(0, 16);
}

/** Gives every distinct call a transient fault, except that `kills` of the calls in `effects` get a kill. */
export function planFaults(tasks: Task[], effects: (task: Task) => string[], kills: number): Map<Task, FaultPlan> {
  const able = tasks.filter((task) => effects(task).length);
  const victims = Array.from({ length: kills }, (_, n) => able[Math.floor((n * able.length) / kills)]);
  let count = 0;
  return new Map(
    tasks.map((task) => {
      const plan: FaultPlan = {};
      const victim = victims.indexOf(task);
      const target = task.gold.findLast(({ name }) => name === effects(task).at(-1));
      for (const call of task.gold) {
        const fault =
          victim >= 0 && call === target ? KILLS[victim % KILLS.length] : TRANSIENT[count++ % TRANSIENT.length];
        plan[nameOf(task.id, call.name, call.input)] = fault as Fault;
      }
      return [task, plan];
    }),
  );
}

/** The tool, with each planned fault striking once. A file in `dir` records that, since the process may not live. */
export function withFaults(tool: Tool, dir: string): Tool {
  return {
    ...tool,
    async run(args, toolContext) {
      const { task, faults = {} } = toolContext.context as { task: string; faults?: FaultPlan };
      const name = nameOf(task, tool.name, args);
      const fault = faults[name];
      if (!fault || existsSync(join(dir, fault, name))) return tool.run(args, toolContext);
      // Whatever the tool answers is lost.
      if (fault.endsWith('after')) await (async () => tool.run(args, toolContext))().catch(() => undefined);
      mkdirSync(join(dir, fault), { recursive: true });
      writeFileSync(join(dir, fault, name), '');
      if (fault.startsWith('killed')) process.kill(process.pid, 'SIGKILL');
      throw fault === 'refused'
        ? new ToolError('The store is busy.', { retryable: true })
        : new Error('socket hang up');
    },
  };
}

export function countStruck(dir: string, fault: Fault): number {
  return existsSync(join(dir, fault)) ? readdirSync(join(dir, fault)).length : 0;
}
