import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Tables } from './records';

export type Arguments = Record<string, string | number | string[]>;

export interface Task {
  id: string;
  /** What the customer wants and knows. */
  brief: string;
  /** The calls that the benchmark counts as right. */
  gold: { name: string; input: Arguments }[];
}

interface PublishedTask {
  id: string;
  user_scenario: { instructions: Record<'known_info' | 'reason_for_call' | 'unknown_info', string | null> };
  evaluation_criteria: { actions: { name: string; arguments: Arguments }[] };
}

/** Reads tau2-bench's retail folder, which is never written to. */
export function readData(folder: string): { policy: string; tables: Tables; tasks: Task[] } {
  const read = (name: string): string => {
    if (existsSync(join(folder, name))) return readFileSync(join(folder, name), 'utf8');
    throw new Error(`${folder} has no ${name}. Give the folder data/tau2/domains/retail of tau2-bench.`);
  };
  const tasks = (JSON.parse(read('tasks.json')) as PublishedTask[]).map(
    ({ id, user_scenario, evaluation_criteria }) => {
      const { known_info, reason_for_call, unknown_info } = user_scenario.instructions;
      return {
        id,
        brief: [known_info, reason_for_call, unknown_info].filter(Boolean).join('\n'),
        gold: evaluation_criteria.actions.map(({ name, arguments: input }) => ({ name, input })),
      };
    },
  );
  return { policy: read('policy.md'), tables: JSON.parse(read('db.json')), tasks };
}
