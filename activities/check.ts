import { log } from '@temporalio/activity';
import type { CallToCheck, Verdict } from '../contracts/activities';
import { jsonBytes } from '../contracts/json';
import { schemaHint } from '../contracts/schema-hint';
import { checkCall, schemaPrint } from '../tools/check-call';
import type { RunContext, Tool } from '../tools/tool';
import { ActivityError } from './deployment';
import type { Activity } from './index';

/** What the errors of one turn may add to history. Past it, each keeps only its first fault. */
const ERROR_BYTES = 256 * 1024;

const warned = new WeakSet<Tool>();

/** Gives each call a verdict. */
export const check: Activity<'agent:check'> = async ({ agents }, { agent, calls, context = {}, insist }) => {
  const verdicts = await Promise.all(
    calls.map((call) => {
      const tool = agents.get(agent)?.findTool(call.name, call.version);
      if (tool) return checkOne(tool, call, context);
      if (!insist) return { kind: 'missing' } as const;
      throw new ActivityError('NotDeployed', {
        message: `This worker lacks ${call.name}@${call.version}.`,
        retryable: true,
      });
    }),
  );
  let bytes = 0;
  return verdicts.map((verdict) => {
    if (verdict.kind !== 'rejected') return verdict;
    bytes += jsonBytes(verdict);
    if (bytes <= ERROR_BYTES) return verdict;
    const field_errors = verdict.error.field_errors?.slice(0, 1).map(({ field, issue }) => ({ field, issue }));
    return { ...verdict, error: { ...verdict.error, field_errors, schema_hint: undefined } };
  });
};

async function checkOne(tool: Tool, call: CallToCheck, context: RunContext): Promise<Verdict> {
  const verdict = await checkCall(tool, call, context);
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
