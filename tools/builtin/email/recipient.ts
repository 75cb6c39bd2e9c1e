import { z } from 'zod';

/** One plain address. That leaves no room for a second recipient, a header, or routing with `%` or `!`. */
const address = z
  .string()
  .max(254, { abort: true })
  .check(z.email({ error: 'must be exactly one address, such as ada@example.com, without a name', abort: true }));

/** The schema of `to`. `allow` holds addresses, and domains written as `@example.com`. */
export function recipient(allow: string[] | undefined): z.ZodType<string, string> {
  if (allow === undefined) return address;
  const isEntry = (entry: unknown): boolean => address.safeParse(String(entry).replace(/^@/, 'a@')).success;
  if (!Array.isArray(allow) || !allow.length || !allow.every(isEntry))
    throw new Error(`emailTool: allow must list addresses or domains, such as ['ada@example.com', '@example.org'].`);
  const allowed = new Set(allow.map((entry) => entry.toLowerCase()));
  const isAllowed = (to: string): boolean => allowed.has(to) || allowed.has(to.slice(to.indexOf('@')));
  return address.refine((to) => isAllowed(to.toLowerCase()), `is not an allowed recipient. ${describeAllowed(allow)}`);
}

export function describeAllowed(allow: string[]): string {
  const shown = allow.slice(0, 20).map((entry) => entry.replace(/^@/, 'any address at '));
  return `It can send only to: ${shown.join(', ')}${allow.length > 20 ? `, and ${allow.length - 20} more` : ''}.`;
}
