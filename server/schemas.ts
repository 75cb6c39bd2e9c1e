// The shapes that requests are checked against, and that the OpenAPI document shows.

import { z } from 'zod';
import type { Json } from '../contracts/rules/json';
import type { Labels } from '../contracts/rules/labels';
import { RUN_PHASES } from '../contracts/wire/run';
import { WAIT_KINDS } from '../contracts/wire/wait';

export const json = z.unknown() as z.ZodType<Json>;
export const jsonObject = z.record(z.string(), json);
export const labels = z.record(z.string(), z.string());
export const nothing = z.strictObject({});
export const flag = z.stringbool().optional();

const attachment = z.strictObject({
  data: z.string().describe('The file, as base64.'),
  mediaType: z.string().optional(),
  name: z.string().optional(),
});
export const message = z.union([z.string(), z.array(z.union([z.string(), attachment]))]);

const amount = z.number().positive().optional();
export const limits = z.strictObject({
  turns: amount,
  tokens: amount,
  dollars: amount,
  toolCalls: amount,
  time: z.union([z.string(), z.number()]).optional(),
});

export const taskFields = {
  agent: z.string(),
  task: message,
  history: z.array(z.strictObject({ role: z.enum(['user', 'assistant']), text: z.string() })).optional(),
  context: jsonObject.optional(),
  labels: labels.optional(),
  limits: limits.optional(),
  priority: z
    .strictObject({ priorityKey: z.int().optional(), fairnessKey: z.string().optional(), fairnessWeight: amount })
    .optional(),
};

/** A query parameter `label=NAME=VALUE`, which may be repeated. */
export const labelFilter = z
  .array(z.string().regex(/^[^=]+=/, 'must be NAME=VALUE'))
  .optional()
  .transform((pairs = []): Labels => Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2))));
export const pageSize = (usual: number) => z.coerce.number().int().min(1).max(1000).default(usual);

export const phase = z.enum(RUN_PHASES);
export const waitKind = z.enum(WAIT_KINDS);

const usage = z.object({
  inputTokens: z.int(),
  outputTokens: z.int(),
  cacheReadTokens: z.int(),
  cacheWriteTokens: z.int(),
  toolCalls: z.int(),
  dollars: z.number().nullable(),
});
export const progress = z.looseObject({ status: phase, turns: z.int(), usage, limits: limits.optional() });
export const runInfo = z.looseObject({
  id: z.string(),
  agent: z.string(),
  status: phase,
  task: z.string(),
  startedAt: z.iso.datetime(),
  endedAt: z.iso.datetime().optional(),
  labels: labels.optional(),
  usage: usage.optional(),
});
export const runResult = z.looseObject({
  id: z.string(),
  status: phase,
  text: z.string(),
  output: json.optional(),
  reason: z.string().optional(),
  turns: z.int(),
  usage,
});
export const wait = z.looseObject({
  id: z.string(),
  kind: waitKind,
  run: z.string(),
  tool: z.string(),
  input: jsonObject,
  name: z.string().optional(),
  requestedAt: z.iso.datetime(),
  deadline: z.iso.datetime().optional(),
});
export const unknownOutcome = z.looseObject({
  id: z.string(),
  run: z.string(),
  tool: z.string(),
  input: jsonObject.optional(),
});
export const started = z.object({ id: z.string(), started: z.boolean() });
export const failure = z.object({ error: z.object({ code: z.string(), message: z.string() }) });
