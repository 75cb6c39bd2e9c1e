import { createHash } from 'node:crypto';
import { canonicalJson } from '../../contracts/rules/json';
import { messageOf } from '../../contracts/rules/text';
import { notRun } from '../../contracts/rules/wording';
import type { CallToCheck, Verdict } from '../../contracts/wire/activities';
import { KEY } from '../../contracts/wire/names';
import type { Effect } from '../../contracts/wire/plan';
import { planTool } from '../define/plan';
import { toContent } from '../result/content';
import type { ErrorSource, RunContext, Tool } from '../tool';
import { parseCall, pinPrint, schemaPrint } from './parse';
import { editsBetween } from './pin';

const STRICTNESS: Effect[] = ['read', 'idempotent', 'once'];

/** The run that a call belongs to, and who is told when the tool's own code throws. */
export interface Caller {
  agent: string;
  context: RunContext;
  onError(thrown: unknown, source: ErrorSource): void;
}

/** Says whether a call may run, without running it. */
export async function checkCall(tool: Tool, call: CallToCheck, { agent, context, onError }: Caller): Promise<Verdict> {
  const { version, input, effect } = call;
  const parsed = await parseCall(tool, version, input);
  if ('error' in parsed) {
    if ('thrown' in parsed) onError(parsed.thrown, 'input');
    return { kind: 'rejected', error: parsed.error };
  }
  const verdict: Verdict = { kind: 'runnable' };
  if (effect) {
    const edits = editsBetween(input, parsed.args);
    verdict.pin = { schema: pinPrint(tool), ...(edits.length > 0 && { edits }) };
    const { policy, hooks } = planTool(tool);
    if (STRICTNESS.indexOf(policy.effect) > STRICTNESS.indexOf(effect)) verdict.stricter = { policy, hooks };
  }
  if (call.once || verdict.stricter?.policy.effect === 'once') {
    verdict.args = hash([tool.name, 'arguments', toContent(parsed.args).result]);
    let source: ErrorSource = 'key';
    try {
      if (tool.key) verdict.key = hash([tool.name, 'key', keyText(await tool.key(parsed.args, { context }))]);
      source = 'keyScope';
      if (effect && tool.sharing) {
        const { scope, group = agent, lifetime } = tool.sharing;
        // Hashed, since no codec covers a workflow's id.
        verdict.shared = { id: KEY.idPrefix + hash([group, keyText(await scope({ context })), verdict.key]), lifetime };
      }
    } catch (thrown) {
      onError(thrown, source);
      return { kind: 'rejected', error: notRun(tool.name, `Its ${source} function failed: ${messageOf(thrown)}`) };
    }
  }
  try {
    if (await tool.needsApproval?.(parsed.args, { context })) verdict.approval = schemaPrint(tool);
  } catch (thrown) {
    onError(thrown, 'needsApproval');
    // When in doubt, ask.
    verdict.approval = schemaPrint(tool);
  }
  if (verdict.approval && canonicalJson(parsed.json) !== canonicalJson(input)) verdict.input = parsed.json;
  if (tool.policy.concurrency || tool.policy.rateLimit) verdict.limited = true;
  return verdict;
}

/** A missing key would otherwise make every call the same action. */
function keyText(key: unknown): string {
  if (['string', 'number', 'bigint'].includes(typeof key) && key !== '') return String(key);
  throw new Error('it must return a text that is not empty, or a number');
}

function hash(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('base64url').slice(0, 22);
}
