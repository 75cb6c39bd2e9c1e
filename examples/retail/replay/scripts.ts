// What the scripted model says in each of the three ways.
import type { ErrorCode } from 'perdure';
import type { Arguments, Task } from '../data';

export interface Step {
  call: { name: string; input?: Arguments; raw?: string };
  /** For a damaged call: the error that it must get, and the field which that must name. */
  expects?: { error: ErrorCode; field?: string };
  /** Its lists are written as JSON text, which must work as it is. */
  coerced?: boolean;
}

type Gold = Task['gold'][number];

const invalid = (name: string, input: Arguments, field: string): Step => ({
  call: { name, input },
  expects: { error: 'VALIDATION_FAILED', field },
});

const DAMAGE: ((call: Gold, field: string) => Step)[] = [
  ({ name, input }, field) =>
    invalid(name, Object.fromEntries(Object.entries(input).filter(([key]) => key !== field)), field),
  ({ name, input }, field) => invalid(name, { ...input, [field]: 42 }, field),
  ({ name, input }) => invalid(name, { ...input, priority: 'high' }, 'priority'),
  ({ name, input }) => ({
    call: { name, raw: JSON.stringify(input).slice(0, -2) },
    expects: { error: 'MALFORMED_ARGUMENTS' },
  }),
  ({ name, input }) => ({ call: { name: name.slice(0, -1), input }, expects: { error: 'UNKNOWN_TOOL' } }),
];

export function cleanScript({ gold }: Task): Step[] {
  return gold.map((call) => ({ call }));
}

/** Each gold call comes twice: first broken, by each kind of damage in turn, and then corrected. */
export function damagedScript({ gold }: Task, offset: number): Step[] {
  return gold.flatMap((call, index) => {
    const entries = Object.entries(call.input);
    const [field = ''] = entries[index % entries.length] ?? [];
    const broken = DAMAGE[(offset + index) % DAMAGE.length]?.(call, field) ?? [];
    const input = Object.fromEntries(
      entries.map(([key, value]) => [key, Array.isArray(value) ? JSON.stringify(value) : value]),
    );
    return [
      broken,
      { call: { name: call.name, input }, coerced: entries.some(([, value]) => Array.isArray(value)) },
    ].flat();
  });
}
