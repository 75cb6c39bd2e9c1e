import { createHash } from 'node:crypto';
import type { Verdict } from '../contracts/activities';
import { notRun, validationFailed } from '../contracts/errors';
import { canonicalJson, type JsonObject } from '../contracts/json';
import type { CallError } from '../contracts/outcome';
import { clip, fingerprint, messageOf } from '../contracts/text';
import { toContent } from './to-content';
import type { RunContext, Tool } from './tool';

/** Parses raw arguments for `tool`, first upgrading those that were written for an earlier `version`. */
export async function parseCall(
  tool: Tool,
  version: number,
  raw: JsonObject,
): Promise<{ args: unknown; json: JsonObject } | { error: CallError }> {
  try {
    const upgraded = version !== tool.version;
    const parsed = await tool.parseInput(upgraded ? await tool.upgrade?.(structuredClone(raw), version) : raw);
    if (!parsed.ok) return { error: validationFailed(tool.name, parsed.errors) };
    return { args: parsed.value, json: upgraded ? raw : parsed.json };
  } catch (thrown) {
    // A transform that throws, such as JSON.parse, is rejecting its input.
    return { error: validationFailed(tool.name, [{ field: '(root)', issue: clip(messageOf(thrown), 500) }]) };
  }
}

export function schemaPrint(tool: Tool): string {
  return fingerprint(JSON.stringify(tool.inputSchema));
}

/** Says whether a call may run, without running it. */
export async function checkCall(
  tool: Tool,
  { version, input, once }: { version: number; input: JsonObject; once?: boolean },
  context: RunContext,
): Promise<Verdict> {
  const parsed = await parseCall(tool, version, input);
  if ('error' in parsed) return { kind: 'rejected', error: parsed.error };
  const verdict: Verdict = { kind: 'runnable' };
  if (once) {
    verdict.args = hash([tool.name, 'arguments', toContent(parsed.args).result]);
    try {
      if (tool.key) verdict.key = hash([tool.name, 'key', keyText(await tool.key(parsed.args, { context }))]);
    } catch (thrown) {
      return { kind: 'rejected', error: notRun(tool.name, `Its key function failed: ${messageOf(thrown)}`) };
    }
  }
  if (await needsApproval(tool, parsed.args, context)) {
    verdict.approval = schemaPrint(tool);
    if (canonicalJson(parsed.json) !== canonicalJson(input)) verdict.input = parsed.json;
  }
  if (tool.policy.concurrency || tool.policy.rateLimit) verdict.limited = true;
  return verdict;
}

async function needsApproval(tool: Tool, args: unknown, context: RunContext): Promise<boolean> {
  try {
    return Boolean(await tool.needsApproval?.(args, { context }));
  } catch {
    // When in doubt, ask.
    return true;
  }
}

/** A missing key would otherwise make every call the same action. */
function keyText(key: unknown): string {
  if (['string', 'number', 'bigint'].includes(typeof key) && key !== '') return String(key);
  throw new Error('it must return a text that is not empty, or a number');
}

function hash(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('base64url').slice(0, 22);
}
