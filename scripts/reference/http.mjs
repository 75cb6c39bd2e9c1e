// The routes, from the OpenAPI document that the handler serves.
import { createRequire } from 'node:module';
import { code, table } from './markdown.mjs';

const require = createRequire(import.meta.url);

/** The shapes that several routes share, by their text. Each is written out once, and named elsewhere. */
const names = new Map();

function nameSharedShapes() {
  const { z } = require('zod');
  const shapes = require('../../dist/server/schemas');
  // A shape comes after those that it holds.
  const shared = {
    Status: shapes.phase,
    WaitKind: shapes.waitKind,
    Message: shapes.message,
    Limits: shapes.limits,
    Usage: shapes.progress.shape.usage,
    Run: shapes.runInfo,
    Result: shapes.runResult,
    Wait: shapes.wait,
    UnknownOutcome: shapes.unknownOutcome,
  };
  for (const [name, shape] of Object.entries(shared))
    names.set(typeText(z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any' })), name);
}

export async function httpPage() {
  const { createHandler } = require('../../dist/server');
  nameSharedShapes();
  // The document asks nothing of Temporal.
  const handler = createHandler({ client: { start() {}, get() {} }, authenticate: () => ({}) });
  const { paths, components } = await (await handler(new Request('http://localhost/api/openapi.json'))).json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ name: `${method.toUpperCase()} ${path}`, ...operation })),
  );
  const errors = Object.entries(routes[0].responses).filter(([status]) => status !== '200');
  const blocks = [
    '`createHandler` and `perdure serve` answer these routes. [Serving](../serving.md) says who may call which.',
    "Bodies are JSON, with an attachment's `data` as base64. In a query, a flag is `true` or `false`, and `label` is `NAME=VALUE` and may be repeated. `…` stands for more fields, as in the [client's types](client.md#types).",
    '## Shapes',
    table(
      ['Name', 'Is'],
      [...names].map(([text, name]) => [code(name), code(text)]),
    ),
    '## Errors',
    `An error's body is ${code(typeText(components.schemas.Error))}.`,
    table(
      ['Status', 'Meaning'],
      errors.map(([status, { description }]) => [status, description]),
    ),
    '## Routes',
    ...routes.flatMap(section),
  ];
  return { file: 'http.md', title: 'HTTP API', source: 'the OpenAPI document', blocks };
}

function section({ name, summary, parameters, requestBody, responses }) {
  const query = parameters.filter((each) => each.in === 'query');
  const [body, answer] = [requestBody, responses[200]].map((each) => each?.content['application/json']?.schema);
  const parameter = ({ name, schema }) =>
    code(`${name}: ${typeText(schema)}${schema.default === undefined ? '' : ` = ${schema.default}`}`);
  const facts = [
    query.length && `- Query: ${query.map(parameter).join(', ')}`,
    body && `- Body: ${code(typeText(body))}`,
    `- Answer: ${answer ? code(typeText(answer)) : 'server-sent events'}`,
  ];
  return [`### ${code(name)}`, summary, facts.filter(Boolean).join('\n')];
}

/** A JSON Schema as a TypeScript type. */
function typeText(schema) {
  const text = spellOut(schema);
  return names.get(text) ?? text;
}

function spellOut(schema) {
  const { type, anyOf, items, properties = {}, required = [], additionalProperties: rest } = schema;
  if (schema.enum) return schema.enum.map((value) => `'${value}'`).join(' | ');
  if (anyOf) return anyOf.map(typeText).join(' | ');
  if (type === 'array') return `Array<${typeText(items)}>`;
  if (type !== 'object') return [type ?? 'unknown'].flat().join(' | ');
  const fields = Object.entries(properties).map(
    ([name, field]) => `${name}${required.includes(name) ? '' : '?'}: ${typeText(field)}`,
  );
  if (!fields.length) return rest ? `Record<string, ${typeText(rest)}>` : '{}';
  return `{ ${[...fields, ...(rest ? ['…'] : [])].join(', ')} }`;
}
