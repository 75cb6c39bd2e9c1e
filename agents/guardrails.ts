import type { JsonObject } from '../contracts/rules/json';
import { MAX } from '../contracts/rules/sizes';
import { clip } from '../contracts/rules/text';
import type { GuardrailKind, GuardVerdict } from '../contracts/wire/guardrail';
import type { RunContext } from '../tools/tool';

/** A verdict or nothing, or a promise of either. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function with no `return` must fit
type Gives<Given> = Given | undefined | void | Promise<Given | undefined | void>;
type Veto = { block: string };
type Replace = { replace: string };

/**
 * Each gives nothing to let its subject pass. One that throws is tried three times within 30 s, and then lets nothing
 * through. A caller's `call` and `result` guardrails cover its sub-agents.
 */
export interface Guardrails<Context = RunContext> {
  /**
   * What a person says: the task, earlier messages, follow-ups and answers. A blocked message never reaches the model.
   * The run ends `refused`, but an earlier message is only left out, and a question keeps waiting.
   */
  message?(text: string, run: { context: Context }): Gives<Veto | Replace>;
  /** A valid call, before approval and after an edit. A blocked one is `DENIED`, with the reason. */
  call?(call: { tool: string; input: JsonObject }, run: { context: Context }): Gives<Veto>;
  /**
   * The whole text of a result or of a tool's error, before it is stored. When it is blocked, the model reads the
   * reason and whether the call took effect. `compensate` gets what this left, or `null`.
   */
  result?(result: { tool: string; input: JsonObject; text: string }, run: { context: Context }): Gives<Veto | Replace>;
  /**
   * The final answer. Events hold the model's text back until one has passed. When it is blocked, the model reads the
   * reason and tries again. After its `corrections`, the run ends `refused`.
   */
  answer?(text: string, run: { context: Context }): Gives<Veto | Replace>;
}

export const GUARDRAIL_KINDS = ['message', 'call', 'result', 'answer'] satisfies GuardrailKind[];

/** What a guardrail returned, as a verdict. Anything unclear throws, since a guess could let the wrong thing through. */
export function readVerdict(kind: GuardrailKind, given: unknown): GuardVerdict | null {
  if (given === undefined || given === null) return null;
  const { block, replace } = Object(given) as Record<string, unknown>;
  if (typeof block === 'string') return { verdict: 'block', reason: clip(block, MAX.errorChars) };
  if (typeof replace === 'string' && block === undefined && kind !== 'call')
    return { verdict: 'replace', text: replace.toWellFormed() };
  const forms =
    kind === 'call' ? 'undefined or { block: reason }' : 'undefined, { block: reason } or { replace: text }';
  throw new Error(`guardrails.${kind} must return ${forms}.`);
}
