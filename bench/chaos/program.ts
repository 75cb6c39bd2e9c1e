// Calls that the scripted model makes from a program, and what a program's outcome tells it of each.
import type { Json } from '../../contracts/rules/json';
import type { CallError } from '../../contracts/wire/outcome';

export type Call = { name: string; input: { id?: string; memo?: string; task?: string; code?: string } };

/** What a model read about one call. */
export interface Told {
  result?: Json;
  error?: Partial<CallError>;
}

const TRY =
  'const attempt = ({ name, input }) => tools[name](input).then((result) => ({ result }), (error) => ({ error: { ...error } }));';

export const STYLES = {
  together: `${TRY} return Promise.all(calls.map(attempt));`,
  inTurn: `${TRY} const told = []; for (const call of calls) told.push(await attempt(call)); return told;`,
  /** The model then knows only what the program's error lists. */
  throwing: "for (const { name, input } of calls) await tools[name](input); throw new Error('A bug in the program.');",
};

export function programOf(calls: Call[], body: string): Call {
  return { name: 'run_program', input: { code: `const calls = ${JSON.stringify(calls)};\n${body}` } };
}

/** The calls of a program from `programOf`, each with what the program's own outcome says of it. */
export function innerCalls(code: string, { result, error }: Told): (Call & { told: Told })[] {
  const calls: Call[] = JSON.parse(code.slice(code.indexOf('['), code.indexOf(';\n')));
  if (!error) return calls.map((call, index) => ({ ...call, told: (result as Told[])[index] as Told }));
  const { effects } = Object(error.details) as {
    effects?: { tool: string; input: string; effect: 'applied' | 'unknown' }[];
  };
  return calls.map((call) => {
    const listed = effects?.find(({ tool, input }) => tool === call.name && JSON.parse(input).id === call.input.id);
    const effect = effects ? (listed?.effect ?? 'none') : error.effect;
    return {
      ...call,
      told: { error: { error: effects && effect === 'unknown' ? 'OUTCOME_UNKNOWN' : error.error, effect } },
    };
  });
}
