/** One thing that is wrong with a value. `value` is left out for a missing field. */
export interface SchemaFault {
  path: readonly PropertyKey[];
  issue: string;
  value?: unknown;
  /** Set when the value is of another type, or is not the one constant allowed. */
  kind?: 'type' | 'tag';
}

/** Weights by which a union's nearest branch is found: its type says most, then its tag, then any other fault. */
export const WRONG_TYPE = 1e12;
export const WRONG_TAG = 1e6;

/** A validator says only that no branch of the union at `path` fits. The nearest one's faults are of more use. */
export function nearestBranch(branches: SchemaFault[][], path: readonly PropertyKey[]): SchemaFault[] {
  const weight = (fault: SchemaFault): number => {
    if (fault.kind && fault.path.length === path.length) return WRONG_TYPE;
    return fault.kind === 'tag' ? WRONG_TAG : 1;
  };
  const distances = branches.map((faults) => faults.reduce((sum, fault) => sum + weight(fault), 0));
  const least = Math.min(...distances);
  const nearest = branches.filter((_, index) => distances[index] === least);
  const [faults = []] = nearest;
  const [only] = faults;
  if (!only || nearest.some((other) => other.length > 1 || String(other[0]?.path) !== String(only.path))) return faults;
  return [{ ...only, issue: [...new Set(nearest.map(([fault]) => fault?.issue))].join(', or ') }];
}

/** What `root` holds at `path`, or `undefined`. */
export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>(
    (at, key) => (typeof at === 'object' && at && Object.hasOwn(at, key) ? Reflect.get(at, key) : undefined),
    root,
  );
}

/** The same rules in the same words, whichever validator found the fault. */
export const ISSUE = {
  required: 'is required',
  unknown: 'is not a known field, so leave it out',
  forbidden: 'must be left out',
  ambiguous: 'must match exactly one of its allowed forms',
  type: (names: string[]): string => `must be of type ${names.join(' or ')}`,
  oneOf(values: readonly unknown[]): string {
    // More would be clipped anyway, and a long enum can be listed for thousands of items.
    const shown = values.slice(0, 60).map((value) => (typeof value === 'bigint' ? value : JSON.stringify(value)));
    return `must be ${values.length > 1 ? 'one of ' : ''}${shown.join(', ')}${values.length > shown.length ? ', …' : ''}`;
  },
  bound(side: 'min' | 'max', limit: unknown, inclusive: boolean, unit?: string): string {
    const relation = { min: inclusive ? 'at least' : 'more than', max: inclusive ? 'at most' : 'less than' }[side];
    return unit ? `must have ${relation} ${limit} ${unit}${limit === 1 ? '' : 's'}` : `must be ${relation} ${limit}`;
  },
};
