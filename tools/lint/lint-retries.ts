import { mapOf } from '../../contracts/rules/json-schema';
import { splitHumps } from '../routing/words';
import type { LintedTool, LintFault } from './finding';

/** Verbs of actions that happen twice when they are done twice. */
const ADDS = new Set(
  'add append book buy charge create increment insert invite notify pay place post publish purchase push refund reply send submit transfer withdraw'.split(
    ' ',
  ),
);
/** Verbs after which one of those is a noun, as in `get_post`, or is safe, as in `create_or_update`. */
const SAFE = new Set(
  'calculate cancel check count delete describe estimate fetch find get list lookup preview query read remove search set show status update upsert validate view'.split(
    ' ',
  ),
);

export function* lintRetries(tool: LintedTool): Generator<LintFault> {
  const nameWords = splitHumps(tool.name)
    .toLowerCase()
    .split(/[^a-z]+/);
  const verb = nameWords.find((word) => ADDS.has(word));
  if (!verb || nameWords.some((word) => SAFE.has(word))) return;
  if (Object.keys(mapOf(tool.inputSchema.properties)).some((key) => /idempoten/i.test(key))) return;
  const rule = 'retried-write';
  const suspicion = `"${verb}" in its name suggests a write that is unsafe to repeat`;

  if (!('policy' in tool)) {
    // MCP takes a tool without hints for an unsafe write, so only a claim of safety can be wrong.
    const hint = ['readOnlyHint', 'idempotentHint'].find((name) => tool.annotations?.[name] === true);
    const fix = `Set ${hint} to false unless a second call changes nothing, or take an idempotency key.`;
    if (hint) yield { rule, severity: 'warning', message: `${suspicion}, but ${hint} invites retries.`, fix };
    return;
  }
  const { effect, retry } = tool.policy;
  if (effect === 'once' || retry.maximumAttempts === 1 || tool.delegate) return;
  // The key arrives in the second argument of `run`. What a function does with that cannot be seen from here.
  const mayUseKey = effect === 'idempotent' && tool.run.length > 1;
  yield {
    rule,
    severity: mayUseKey ? 'info' : 'warning',
    message: `${suspicion}, and it gets ${retry.maximumAttempts} attempts${mayUseKey ? '' : ' with no idempotency key'}.`,
    fix: `${mayUseKey ? 'Make sure that run passes' : 'Pass'} idempotencyKey to the service, or set effect: 'once'.`,
  };
}
