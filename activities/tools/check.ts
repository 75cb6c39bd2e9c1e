import { activityInfo, log } from '@temporalio/activity';
import { jsonBytes } from '../../contracts/rules/json';
import { schemaHint } from '../../contracts/rules/schema-hint';
import { MAX } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import { toCheck } from '../../contracts/rules/to-check';
import { notRun } from '../../contracts/rules/wording';
import type { CallToCheck, ModelOutput, Scope, Verdict } from '../../contracts/wire/activities';
import type { Call } from '../../contracts/wire/conversation';
import type { PlannedTool } from '../../contracts/wire/plan';
import { type Caller, checkCall } from '../../tools/call/check';
import { schemaPrint } from '../../tools/call/parse';
import type { Tool } from '../../tools/tool';
import { type Activity, ActivityError, agentFor, type Deployment, findTool } from '../runtime/deployment';
import { reportError } from './report';
import { askSharedBreaker } from './shared-breaker';

/** What the errors of one turn may add to history. Past it, each keeps only its first fault. */
const ERROR_BYTES = 256 * 1024;
/** A call that is slow to check is given up this long before the whole activity would time out. */
const MARGIN_MS = 2000;

const PLAIN = { calls: 100, bytes: 64 * 1024 };

const warned = new WeakSet<Tool>();

/** Gives each call a verdict. */
export const check: Activity<'agent:check'> = async (deployment, { calls, insist, ...scope }) => {
  const ms = activityInfo().startToCloseTimeoutMs - MARGIN_MS;
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), ms);
  });
  const verdictOf = async (call: CallToCheck): Promise<Verdict> => {
    const verdict = await Promise.race([checkOne(deployment, scope, call), deadline]);
    if (!insist) return verdict ?? { kind: 'missing' };
    if (verdict?.kind === 'missing')
      throw new ActivityError('NotDeployed', {
        message: `This worker lacks ${call.name}@${call.version}.`,
        retryable: true,
      });
    if (verdict) return verdict;
    const why = `Its schema, key or needsApproval did not answer in ${ms / 1000} s. That is a fault in the tool.`;
    reportError(new Error(why), call.name, 'input');
    return { kind: 'rejected', error: notRun(call.name, why) };
  };
  const verdicts = await Promise.all(calls.map(verdictOf)).finally(() => clearTimeout(timer));
  return withinOnePayload(verdicts, calls);
};

/** Checks the calls of a reply that is not yet in history, as far as that cannot fail or hang. */
export async function checkPlainCalls(
  deployment: Deployment,
  scope: Scope,
  planned: PlannedTool[],
  calls: Call[],
): Promise<ModelOutput['verdicts']> {
  const verdictOf = async ({ name, input, malformed }: Call): Promise<Verdict | null> => {
    const pinned = planned.find((each) => each.name === name);
    const tool = pinned && agentFor(deployment, scope).findTool(name, pinned.version);
    if (malformed || !tool?.hasPlainCheck || tool.version !== pinned?.version) return null;
    const verdict = await checkOne(deployment, scope, toCheck(2, pinned, input));
    return verdict.kind === 'runnable' ? verdict : null;
  };
  const verdicts = await Promise.all(calls.slice(0, PLAIN.calls).map(verdictOf));
  return verdicts.some(Boolean) && jsonBytes(verdicts) <= PLAIN.bytes ? verdicts : undefined;
}

async function checkOne(deployment: Deployment, scope: Scope, call: CallToCheck): Promise<Verdict> {
  const { agent, context = {} } = scope;
  const tool = await findTool(deployment, { ...call, agent });
  if (!tool) return { kind: 'missing' };
  const onError: Caller['onError'] = (thrown, source) => reportError(thrown, tool.name, source);
  const verdict = await checkCall(tool, call, { agent, context, onError });
  const paused = verdict.kind === 'runnable' && askSharedBreaker(agentFor(deployment, scope).agent, tool);
  if (paused) return { kind: 'rejected', error: paused };
  if (tool.version !== call.version || !call.schema || call.schema === schemaPrint(tool)) return verdict;
  if (!warned.has(tool)) {
    warned.add(tool);
    log.warn(
      `The schema of ${tool.name} changed but its version is still ${tool.version}. Open runs were shown the old one ` +
        'and are now checked against the new. Raise the version, and keep the old tool in retired or add upgrade.',
    );
  }
  if (verdict.kind === 'rejected' && verdict.error.field_errors) {
    verdict.error.schema_hint = schemaHint(tool.inputSchema);
    verdict.error.message += ' Its schema has changed since you were shown it: schema_hint is the current one.';
  }
  return verdict;
}

function withinOnePayload(verdicts: Verdict[], calls: CallToCheck[]): Verdict[] {
  let [errorBytes, argumentBytes] = [0, 0];
  return verdicts.map((verdict, index) => {
    if (verdict.kind === 'runnable' && verdict.pin) {
      const { pin, input } = verdict;
      const room = Math.min(MAX.pinBytes - argumentBytes, MAX.pinnedCallBytes - jsonBytes(calls[index]?.input));
      // What is large is seldom generated, so it can be parsed again.
      if (jsonBytes([pin.edits, input]) > room)
        pin.edits = pin.edits?.map((edit) => (jsonBytes(edit) > 1000 ? { path: edit.path, opaque: true } : edit));
      const bytes = jsonBytes([pin.edits, input]);
      if (bytes > room) {
        const why = "What its schema made of this turn's arguments is too large to keep. Make fewer or smaller calls.";
        return { kind: 'rejected', error: notRun(calls[index]?.name ?? '', why) };
      }
      argumentBytes += bytes;
    }
    if (verdict.kind !== 'rejected') return verdict;
    errorBytes += jsonBytes(verdict);
    if (errorBytes <= ERROR_BYTES) return verdict;
    const { error } = verdict;
    const field_errors = error.field_errors?.slice(0, 1).map(({ field, issue }) => ({ field, issue }));
    const last_error = error.last_error && clip(error.last_error, 80);
    return { ...verdict, error: { ...error, field_errors, last_error, schema_hint: undefined } };
  });
}
