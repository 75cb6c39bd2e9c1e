/** Milliseconds, or text such as `'250ms'`, `'30s'`, `'5 minutes'`, `'2h'` or `'7d'`. */
export type Duration = number | string;

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 604_800_000],
];

/** Reads a duration. `what` names the setting in the error. */
export function toMs(duration: Duration, what: string): number {
  const [, amount, unit = ''] = /^(\d*\.?\d+) ?([a-z]+)$/.exec(String(duration).trim().toLowerCase()) ?? [];
  const scale = UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN;
  const ms = typeof duration === 'number' ? duration : Number(amount) * scale;
  if (Number.isFinite(ms) && ms >= 0) return Math.round(ms);
  throw new Error(`${what} is ${JSON.stringify(duration)}, which is no duration. Write it like '30s', '5m' or '2h'.`);
}
