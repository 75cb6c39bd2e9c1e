import type { JsonObject } from '../../contracts/rules/json';
import { clip, fingerprint, messageOf } from '../../contracts/rules/text';
import { notRun, validationFailed } from '../../contracts/rules/wording';
import type { CallError } from '../../contracts/wire/outcome';
import type { Pin } from '../../contracts/wire/pin';
import { valueAt } from '../schema/faults';
import { isLateRejection } from '../schema/zod-faults';
import type { Tool } from '../tool';
import { withEdits } from './pin';

/** `thrown` is set when the fault is the tool's, and not the model's. */
export type ParsedCall = { args: unknown; json: JsonObject } | { error: CallError; thrown?: unknown };

export function schemaPrint(tool: Tool): string {
  return fingerprint(JSON.stringify(tool.inputSchema));
}

/** Tells the tool that made a pin from any that would parse differently, as far as that shows. */
export const pinPrint = (tool: Tool): string => `${tool.version}:${schemaPrint(tool)}`;

/** Parses raw arguments for `tool`, first upgrading those that were written for an earlier `version`. */
export async function parseCall(tool: Tool, version: number, raw: JsonObject): Promise<ParsedCall> {
  try {
    const upgraded = version !== tool.version;
    // A copy, since a transform may change what it is given.
    const copy = JSON.parse(JSON.stringify(raw)) as JsonObject;
    const parsed = await tool.parseInput(upgraded ? await tool.upgrade?.(copy, version) : copy);
    if (!parsed.ok) return { error: validationFailed(tool.name, parsed.errors) };
    return { args: parsed.value, json: upgraded ? raw : parsed.json };
  } catch (thrown) {
    if (isLateRejection(thrown))
      return { error: notRun(tool.name, `Checking its arguments failed: ${thrown.message}`), thrown: thrown.cause };
    // A transform that throws, such as JSON.parse, is rejecting its input.
    return { error: validationFailed(tool.name, [{ field: '(root)', issue: clip(messageOf(thrown), 500) }]) };
  }
}

/**
 * The arguments of a call that has passed its check. They are the pinned ones, and the schema runs again only if it has
 * changed, if they hold something opaque, or to `revalidate` them. With `orPinned`, its refusal is overruled.
 */
export async function pinnedCall(
  tool: Tool,
  { version, input, pin }: { version: number; input: JsonObject; pin?: Pin },
  { revalidate = false, orPinned = false } = {},
): Promise<ParsedCall> {
  if (!pin) return parseCall(tool, version, input);
  const { edits = [] } = pin;
  const pinned = (reparsed?: unknown): unknown => withEdits(JSON.parse(JSON.stringify(input)), edits, reparsed);
  const isWhole = !edits.some((edit) => 'opaque' in edit);
  const isCurrent = pin.schema === pinPrint(tool);
  if (isCurrent && isWhole && !revalidate) return { args: pinned(), json: input };

  const parsed = await parseCall(tool, version, input);
  if ('error' in parsed) return orPinned && isWhole ? { args: pinned(), json: input } : parsed;
  if (isCurrent) return { ...parsed, args: pinned(parsed.args) };
  // The new code expects the new shape. What the old schema filled in stays, where the new one fills it in too.
  const defaults = edits.filter(({ path, ...edit }) => {
    const isFilledIn = 'value' in edit && valueAt(input, path) === undefined;
    return (
      isFilledIn &&
      valueAt(parsed.args, path) !== undefined &&
      typeof valueAt(parsed.args, path) === typeof valueAt(pinned(), path)
    );
  });
  return { ...parsed, args: withEdits(parsed.args, defaults) };
}
