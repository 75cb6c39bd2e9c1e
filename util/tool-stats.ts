import type { ErrorCode } from '../contracts/wire/outcome';
import type { RunRecord } from '../contracts/wire/run';
import { count } from './count';

type OutcomeEvent = Extract<RunRecord, { type: 'outcome' }>;

export interface ToolStats {
  agent: string;
  tool: string;
  calls: number;
  /** Calls that the model got wrong, also where a repair mended them. */
  invalid: number;
  /** The fields that it got wrong, the most frequent first. */
  fields: { field: string; times: number }[];
  retries: number;
  /** Valid calls for which the tool gave no result, also where a fallback stood in. */
  failures: number;
  errors: Partial<Record<ErrorCode, number>>;
  /** Of the calls that ran, with their retries. */
  latency?: { medianMs: number; p95Ms: number };
}

// A denial, a cancel and a repeated call say nothing about the tool, and are neither.
const INVALID: ErrorCode[] = ['UNKNOWN_TOOL', 'MALFORMED_ARGUMENTS', 'VALIDATION_FAILED', 'CORRECTIONS_EXHAUSTED'];
const FAILED: ErrorCode[] = [
  'EXECUTION_FAILED',
  'TIMED_OUT',
  'OUTPUT_SCHEMA_VIOLATION',
  'OUTCOME_UNKNOWN',
  'TOOL_UNAVAILABLE',
];

/** Adds outcomes up, for each tool of each agent. */
export class Tally {
  private readonly entries = new Map<string, { stats: ToolStats; fields: Map<string, number>; times: number[] }>();

  add(agent: string, { tool, error: code, text, invalidFields, fallback, attempts, ms }: OutcomeEvent): void {
    // Once the corrections are spent, only the rest of the error says that the tool does not exist.
    const error = code === 'CORRECTIONS_EXHAUSTED' && text.includes('"available_tools":') ? 'UNKNOWN_TOOL' : code;
    const key = JSON.stringify([agent, tool]);
    const entry = this.entries.get(key) ?? {
      stats: { agent, tool, calls: 0, invalid: 0, fields: [], retries: 0, failures: 0, errors: {} } as ToolStats,
      fields: new Map<string, number>(),
      times: [] as number[],
    };
    this.entries.set(key, entry);
    const { stats, fields, times } = entry;
    stats.calls++;
    if (invalidFields || (error && INVALID.includes(error))) stats.invalid++;
    if (fallback || (error && FAILED.includes(error))) stats.failures++;
    if (error) stats.errors[error] = (stats.errors[error] ?? 0) + 1;
    stats.retries += Math.max(0, attempts - 1);
    if (attempts) times.push(ms);
    // Every item of a list is the same field to whoever writes the schema.
    for (const field of new Set(invalidFields?.map((path) => path.replace(/\.\d+(?=\.|$)/g, '[]'))))
      fields.set(field, (fields.get(field) ?? 0) + 1);
  }

  /** The tools that cost the model most turns come first. A retry costs only time, so it breaks ties. */
  tools(): ToolStats[] {
    const all = Array.from(this.entries.values(), ({ stats, fields, times }) => {
      const sorted = times.toSorted((a, b) => a - b);
      const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
      return {
        ...stats,
        fields: Array.from(fields, ([field, times]) => ({ field, times })).sort((a, b) => b.times - a.times),
        latency: times.length ? { medianMs: at(0.5), p95Ms: at(0.95) } : undefined,
      };
    });
    return all.sort(
      (a, b) => b.invalid + b.failures - a.invalid - a.failures || b.retries - a.retries || b.calls - a.calls,
    );
  }
}

export function rewriteFirst([worst]: ToolStats[]): { agent: string; tool: string; why: string } | undefined {
  const why = worst && diagnose(worst);
  return why ? { agent: worst.agent, tool: worst.tool, why } : undefined;
}

function diagnose({ calls, invalid, failures, retries, fields: [often], errors }: ToolStats): string | undefined {
  const of = `of its ${count(calls, 'call')}`;
  if (errors.UNKNOWN_TOOL === calls)
    return `The model made ${count(calls, 'call')} to it, and it does not exist. Add it, or rename the tool that the model means.`;
  if (invalid && invalid >= failures) {
    const remedy = often
      ? `, most often in ${often.field}. Describe that field with an example, or accept what the model sends.`
      : '. Simplify its arguments.';
    return `The model got ${invalid} ${of} wrong${remedy}`;
  }
  if (failures) {
    const codes = FAILED.flatMap((code) => (errors[code] ? [`${errors[code]} ${code}`] : []));
    return `It failed ${failures} ${of} (${codes.join(', ') || 'all met by its fallback'}). "perdure transcript" shows the errors.`;
  }
  return retries
    ? `It needed ${count(retries, 'retry', 'retries')} in ${count(calls, 'call')}. Look at what it depends on, and at its timeout.`
    : undefined;
}
