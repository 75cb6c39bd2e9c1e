import { createHandler } from 'perdure/server';

export const EVERYTHING = ['context', 'limits', 'results', 'schedules', 'inspect'];

/** A handler whose callers are named by a header, and `as(tenant)`, which makes that tenant's requests. */
export function serve(client, options = {}) {
  const authenticate = ({ headers }) => {
    const tenant = headers.get('x-tenant');
    const allow = headers.get('x-allow')?.split(',');
    const approves = !headers.has('x-customer');
    return tenant ? { user: `${tenant}-user`, context: { tenant }, labels: { tenant }, allow, approves } : undefined;
  };
  const handler = createHandler({ client, authenticate, ...options });
  const fetchAs =
    (tenant, more = {}) =>
    (url, init = {}) =>
      handler(
        new Request(new URL(url, 'http://localhost'), {
          ...init,
          headers: { ...init.headers, ...(tenant && { 'x-tenant': tenant }), ...more },
        }),
      );
  const as =
    (tenant, more = {}) =>
    async (path, body?, method = body ? 'POST' : 'GET') => {
      const response = await fetchAs(tenant, more)(path, { method, body: body && JSON.stringify(body) });
      const text = await response.text();
      return { status: response.status, text, json: text.startsWith('{') ? JSON.parse(text) : undefined };
    };
  return { as, fetchAs };
}
