// The workers' side of outside.ts, for the configs that a fleet runs.
import { anthropic, defineTool } from 'perdure';
import { z } from 'zod';

/** It ignores the attempt's signal, as a careless tool would. */
export async function visit(what, args, { signal: _, ...context }) {
  const body = JSON.stringify({ what, args, pid: process.pid, ...context });
  const { value, error } = await (await fetch(process.env.OUTSIDE_URL, { method: 'POST', body })).json();
  if (error) throw new Error(error);
  return value;
}

/** A tool whose functions are answered outside. `reconciles` and `checks` add a `reconcile` and a `needsApproval`. */
export function outsideTool(name, { reconciles, checks, ...definition } = {}) {
  const hook = (suffix) => (args, context) => visit(name + suffix, args, context);
  return defineTool({
    name,
    description: `Runs ${name}.`,
    input: z.object({ id: z.string() }),
    timeout: '5m',
    run: hook(''),
    ...(reconciles && { reconcile: hook('.reconcile') }),
    ...(checks && { needsApproval: hook('.check') }),
    ...definition,
  });
}

/** The mock API's model `mock`. The dummy key tells the script which worker is asking. */
export function mockModel({ id = 'mock', ...options } = {}) {
  return anthropic(id, { baseURL: process.env.MOCK_API_URL, apiKey: `dummy-${process.pid}`, ...options });
}

// A test that is itself killed cannot end its workers.
const parent = process.ppid;
setInterval(() => process.ppid !== parent && process.exit(1), 1000).unref();
