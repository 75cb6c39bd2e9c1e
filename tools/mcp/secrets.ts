import { withoutUndefined } from '../../util/options';
import type { McpOptions } from './options';

/** What the server was given in confidence. Servers and HTTP libraries echo such values in their errors. */
export function secretsOf(options: McpOptions): string[] {
  const url = options.url ? new URL(options.url) : undefined;
  const given = withoutUndefined(options.url === undefined ? options.env : options.headers);
  const secrets = [...Object.entries(given), ...(url?.searchParams ?? [])]
    // Hiding a value such as `1` or `true` would only garble the message.
    .filter(([name, value]) => String(value).length >= 6 || /key|token|secret|pass|auth/i.test(name))
    .flatMap(([, value]) => [String(value).trim(), ...partsOf(String(value))])
    .concat(url?.pathname.split('/').filter((segment) => segment.length >= 16) ?? []);
  return secrets;
}

/** The token in `Bearer TOKEN`, and the password in a connection string. */
function partsOf(value: string): string[] {
  return [/^\w+ +(\S+)\s*$/.exec(value)?.[1], /:\/\/[^/:@]*:([^/@]+)@/.exec(value)?.[1]].filter(
    (part) => part !== undefined,
  );
}
