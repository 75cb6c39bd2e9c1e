import { setTimeout as sleep } from 'node:timers/promises';
import { type Guardrails, readVerdict } from '../../agents/guardrails';
import type { JsonObject } from '../../contracts/rules/json';
import { GUARDRAIL_MS } from '../../contracts/wire/activities';
import type { GuardrailKind, GuardVerdict } from '../../contracts/wire/guardrail';
import type { RunContext } from '../../tools/tool';
import { within } from '../../util/within';
import { ActivityError, agentFor, type Deployment } from '../runtime/deployment';
import { reportError } from '../tools/report';

/** A guardrail that throws may be asking a service that is briefly down, and a tool's result cannot be had again. */
const PAUSES_MS = [200, 1000];
const FAILED: GuardVerdict = {
  verdict: 'error',
  reason: "The guardrail itself failed. The worker's log has the cause.",
};

export type GuardSubject =
  | { on: 'message' | 'answer'; text: string }
  | { on: 'call' | 'result'; tool: string; input: JsonObject; text?: string };

/** The guardrails of a kind that these agents have on this worker. One that the plan names must be there. */
export function guardrailsOf(
  deployment: Deployment,
  agents: string[],
  on: GuardrailKind,
  ifDeployed = false,
): Guardrails[] {
  return agents.flatMap((agent) => {
    const { guardrails } = agentFor(deployment, { agent }).agent;
    if (guardrails?.[on] || ifDeployed) return guardrails?.[on] ? guardrails : [];
    const message = `This run is planned with a ${on} guardrail, which ${agent} no longer has. Replan the run.`;
    throw new ActivityError('NotDeployed', { message, retryable: false });
  });
}

/** Each guardrail sees the text as the ones before it left it. It never rejects. */
export async function judge(
  all: Guardrails[],
  subject: GuardSubject,
  context: RunContext,
): Promise<GuardVerdict | null> {
  const { on, ...given } = subject;
  let { text } = subject;
  const until = performance.now() + GUARDRAIL_MS - 2000;
  const ask = async (guardrails: Guardrails, tries = 0): Promise<GuardVerdict | null> => {
    const call = guardrails[on] as (subject: unknown, run: { context: RunContext }) => unknown;
    const asking = async (): Promise<unknown> =>
      call.call(guardrails, 'tool' in given ? { ...given, text } : text, { context });
    try {
      return readVerdict(on, await within(until - performance.now(), asking()));
    } catch (thrown) {
      reportError(thrown, 'tool' in given ? given.tool : '', 'guardrail');
      const pause = PAUSES_MS[tries];
      return pause && performance.now() + pause < until ? sleep(pause).then(() => ask(guardrails, tries + 1)) : FAILED;
    }
  };
  for (const guardrails of all) {
    const found = await ask(guardrails);
    if (found && found.verdict !== 'replace') return found;
    text = found?.text ?? text;
  }
  return text === subject.text ? null : { verdict: 'replace', text: text ?? '' };
}
