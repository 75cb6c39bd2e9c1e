import type { z } from 'zod';
import type { RunHandle, RunInfo } from '../client';
import type { OpenAgent } from '../index';
import type { Access } from './caller';
import { notFound } from './errors';

/** What every route is given. */
export interface Services {
  access: Access;
  request: Request;
  params: Record<string, string>;
  /** `undefined` when the handler was told of no agents. */
  agents(): Promise<readonly OpenAgent[] | undefined>;
  temporalUi?: string;
}

interface RouteSpec<Body, Query, More> {
  method: 'get' | 'post' | 'delete';
  /** With `{name}` for each parameter. */
  path: string;
  summary: string;
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query>;
  /** The shape of its JSON, or `events` for a stream. */
  gives: z.ZodType | 'events';
  handle(input: Services & More & { body: Body; query: Query }): unknown;
}

export type Route = RouteSpec<unknown, unknown, { run: RunHandle; info: RunInfo }>;

export function route<Body = undefined, Query = undefined>(spec: RouteSpec<Body, Query, object>): Route {
  return spec as unknown as Route;
}

/** A route under one run. The handler finds that run among the caller's own before anything else, or answers 404. */
export function runRoute<Body = undefined, Query = undefined>(
  spec: RouteSpec<Body, Query, { run: RunHandle; info: RunInfo }>,
): Route {
  return { ...spec, path: `${RUN_PATH}${spec.path}` } as unknown as Route;
}

export const RUN_PATH = '/api/runs/{id}';

/** Refuses an agent that the handler knows not to exist, where a run would only fail later. */
export async function knownAgent({ agents }: Services, name: string): Promise<string> {
  if ((await agents())?.every(({ agent }) => agent.name !== name)) throw notFound('agent');
  return name;
}
