import { z } from 'zod';
import type { JsonObject } from '../contracts/rules/json';
import { mapOf } from '../contracts/rules/json-schema';
import type { Route } from './route';
import { failure } from './schemas';

const ERRORS = {
  400: 'The request is not valid.',
  401: 'The caller is not authenticated.',
  403: 'The caller, its origin or the host is not allowed this.',
  404: "There is no such thing among the caller's own.",
  409: 'The run refuses it in its present state.',
  413: 'It is over a limit of size.',
  503: 'Temporal or a worker does not answer.',
};

function schemaOf(schema: z.ZodType): JsonObject {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest as JsonObject;
}

const content = (schema: JsonObject) => ({ content: { 'application/json': { schema } } });

/** The query parameters of a route, by name. */
export function queryFields({ query }: Route): JsonObject {
  return query ? mapOf(schemaOf(query).properties) : {};
}

/** The OpenAPI document, from the same schemas that check requests. */
export function openApi(routes: readonly Route[]): object {
  const errors = Object.entries(ERRORS).map(([status, description]) => [
    status,
    { description, ...content({ $ref: '#/components/schemas/Error' }) },
  ]);
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const { method, path, summary, body, gives } = route;
    const parameters = [
      ...Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries(queryFields(route)).map(([name, schema]) => ({ name, in: 'query', schema })),
    ];
    const success =
      gives === 'events'
        ? { content: { 'text/event-stream': { schema: { type: 'string' } } } }
        : content(schemaOf(gives));
    const responses = { 200: { description: 'Done.', ...success }, ...Object.fromEntries(errors) };
    paths[path] = {
      ...paths[path],
      [method]: { summary, parameters, ...(body && { requestBody: content(schemaOf(body)) }), responses },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Perdure', version: (require('perdure/package.json') as { version: string }).version },
    security: [{ bearer: [] }],
    components: {
      schemas: { Error: schemaOf(failure) },
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
    },
    paths,
  };
}
