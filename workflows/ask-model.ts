import type { ActivityOptions } from '@temporalio/workflow';
import type { PromptRef, Scope } from '../contracts/activities';
import type { ModelSpec, Reply } from '../contracts/model';
import { clip } from '../contracts/text';
import { perform, readFailure, temporalRetry } from './activity';
import { reachedLimits, spend } from './budget';
import { Ending } from './ending';
import type { Run } from './run';

/** Dead workers that one request outlives beyond its own attempts. A crash is not the model's failure. */
const CRASHES = 5;

export function currentModel({ plan, state }: Run): ModelSpec {
  return plan.models[state.model] ?? plan.models[0];
}

export function modelOptions({ retry }: ModelSpec, maximumAttempts: number, summary: string): ActivityOptions {
  return {
    summary,
    // A stalled stream is caught by the model's idle timeout, long before this.
    startToCloseTimeout: 2 * 3_600_000,
    retry: { ...temporalRetry(retry), maximumAttempts: Math.min(retry.maximumAttempts, maximumAttempts) },
  };
}

/** Gets the next reply. Each of the plan's models may refuse once before the run takes the refusal. */
export async function askModel(run: Run): Promise<Reply> {
  const turn = run.state.turns + 1;
  for (let refusals = 1; ; refusals++) {
    const reply = await withFailover(run, `Turn ${turn}: model`, (prompt, options) =>
      perform('agent:model', { ...prompt, turn }, options),
    );
    spend(run, reply);
    if (reply.stop !== 'refused' || refusals >= run.plan.models.length || reachedLimits(run).length) return reply;
    failOver(run, `${currentModel(run).id} refused. ${reply.detail ?? ''}`);
  }
}

/**
 * Makes a request of the current model. In a long outage the plan's next model takes over, and keeps the run.
 * The last one to be tried gets all of its attempts.
 */
export async function withFailover<Result>(
  run: Run,
  summary: string,
  request: (prompt: Scope & PromptRef, options: ActivityOptions) => Promise<Result>,
): Promise<Result> {
  const { plan, state, conversation } = run;
  for (let untried = plan.models.length - 1, crashes = 0; ; ) {
    const model = currentModel(run);
    const attempts = Math.min(model.retry.maximumAttempts, untried ? plan.failoverAttempts : Number.POSITIVE_INFINITY);
    try {
      const prompt = { ...run.scope, digest: plan.digest, model: state.model, ...conversation.ref() };
      const result = await request(prompt, modelOptions(model, attempts, summary));
      conversation.markKnown();
      return result;
    } catch (error) {
      const { type, message, retryable, attempt } = readFailure(error, attempts);
      if (type === 'Cancelled') throw error;
      if (type === 'WorkerStopped' && crashes++ < CRASHES) continue;
      // The worker could not read the request. One that can is running this code.
      if (type === 'NotDeployed' && !retryable) continue;
      if (!retryable) throw new Ending('failed', message);
      const reason = `${model.id} failed ${attempt} times in a row: ${message}`;
      if (!untried--) throw new Ending('failed', `${reason} Send the run a message to try again.`);
      failOver(run, reason);
    }
  }
}

function failOver(run: Run, reason: string): void {
  run.state.model = (run.state.model + 1) % run.plan.models.length;
  run.record({ type: 'failover', model: currentModel(run).id, reason: clip(reason.trim(), 500) });
}
