// The append-only rule. As the real API does with thinking blocks, the mock signs each call id and signature with a
// hash of the request that it answers. So it needs no memory, and any number of conversations can share a model.
import { createHash, randomBytes } from 'node:crypto';
import type { Prefix } from './mock-types';

const STAMP = /^call_[0-9a-f]{10}_([0-9a-f]{4})_(\d+)_([0-9a-f]{8})$/;

function digest(...values: unknown[]): string {
  const text = JSON.stringify(values, (key, value) => (key === 'cache_control' ? undefined : value));
  return createHash('sha1').update(text).digest('hex');
}

/** Finds the replies whose prefix has changed, and makes stamps for the next reply. */
export function checkPrefix(model: string, prefix: Prefix): { changed: string[]; stamp: () => string } {
  const { system, tools, toolsGrow, messages } = prefix;
  const owner = digest(model, toolsGrow).slice(0, 4);
  const heads = new Map<number, string>();
  const seal = (toolCount: number, history: string): string => {
    if (!heads.has(toolCount)) heads.set(toolCount, digest(system, tools.slice(0, toolCount)));
    return digest(heads.get(toolCount), history).slice(0, 8);
  };

  const changed: string[] = [];
  let history = '';
  for (const [index, { value, stamps }] of messages.entries()) {
    const [, by, toolCount, sealed] = stamps.map((stamp) => STAMP.exec(stamp)).find(Boolean) ?? [];
    if (by === owner && sealed !== seal(toolsGrow ? Number(toolCount) : tools.length, history))
      changed.push(`not append-only: the instructions, the tools or a message before messages.${index} changed`);
    history = digest(history, value);
  }
  const suffix = `${owner}_${tools.length}_${seal(tools.length, history)}`;
  return { changed, stamp: () => `call_${randomBytes(5).toString('hex')}_${suffix}` };
}
