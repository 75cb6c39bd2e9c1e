import type { JsonObject } from '../rules/json';
import type { Pin } from './pin';

export type GuardrailKind = 'message' | 'call' | 'result' | 'answer';

/** What a guardrail held against something. `error` means that it gave no verdict, which lets nothing through. */
export type GuardVerdict = { verdict: 'block' | 'error'; reason: string } | { verdict: 'replace'; text: string };

/** A verdict without any text that it replaced. */
export interface GuardNote {
  verdict: GuardVerdict['verdict'];
  reason?: string;
}

export type GuardItem =
  | { on: 'message' | 'answer'; text: string }
  | { on: 'call'; name: string; version: number; input: JsonObject; pin?: Pin };

/** The agents whose guardrails cover a run's calls and their results: its own, then its callers'. */
export interface GuardingAgents {
  call: string[];
  result: string[];
}

export function noteOf(found: GuardVerdict): GuardNote {
  return found.verdict === 'replace' ? { verdict: 'replace' } : found;
}
