import { type ActivityOptions, sleep } from '@temporalio/workflow';
import { clip } from '../../contracts/rules/text';
import type { ModelOutput, Patience, PromptRef, Scope } from '../../contracts/wire/activities';
import type { ModelSpec } from '../../contracts/wire/model';
import { Ending } from '../run/ending';
import { limitReached, timeLimitAt } from '../run/limits';
import type { Run } from '../run/run';
import { perform, readFailure, temporalRetry } from '../temporal/activity';

/** Dead workers that one request outlives beyond its own attempts. A crash is not the model's failure. */
const CRASHES = 5;
/** A provider that asks for a longer wait than this gives way to a fallback model. */
const LONGEST_WAIT_MS = 60_000;

export function currentModel({ plan, turns }: Run): ModelSpec {
  return plan.models[turns.model] ?? plan.models[0];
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
export async function askModel(run: Run): Promise<ModelOutput> {
  const turn = run.turns.count + 1;
  for (let refusals = 1; ; refusals++) {
    const reply = await withFailover(run, `Turn ${turn}: model`, (prompt, options) =>
      perform(
        'agent:model',
        { ...prompt, turn, maxTokens: widenedRoom(run), seq: run.revision > 1 ? run.journal.seq : undefined },
        options,
      ),
    );
    run.budget.spend(reply);
    if (reply.stop !== 'refused' || refusals >= run.plan.models.length || run.budget.reached().length) return reply;
    failOver(run, `${currentModel(run).id} refused. ${reply.detail ?? ''}`);
  }
}

/** More output tokens than the model's own, within half of what its window has left. */
function widenedRoom(run: Run): number | undefined {
  const { maxTokens, contextWindow } = currentModel(run);
  const { doublings, tokens } = run.turns;
  const room = Math.min(maxTokens * 2 ** doublings, Math.floor((contextWindow - tokens) / 2));
  return room > maxTokens ? room : undefined;
}

/**
 * Makes a request of the current model. In a long outage the plan's next model takes over, and keeps the run.
 * The last one to be tried gets all of its attempts.
 */
export async function withFailover<Result>(
  run: Run,
  summary: string,
  request: (prompt: Scope & PromptRef & Patience, options: ActivityOptions) => Promise<Result>,
): Promise<Result> {
  const { plan, turns, conversation } = run;
  for (let untried = plan.models.length - 1, crashes = 0; ; ) {
    const model = currentModel(run);
    const attempts = Math.min(model.retry.maximumAttempts, untried ? plan.failoverAttempts : Number.POSITIVE_INFINITY);
    try {
      const patience = {
        retryUntil: timeLimitAt(run),
        longestWait: run.revision > 1 && untried ? LONGEST_WAIT_MS : undefined,
      };
      const prompt = { ...run.scope, digest: plan.digest, model: turns.model, ...conversation.ref(), ...patience };
      const result = await request(prompt, modelOptions(model, attempts, summary));
      conversation.markKnown();
      return result;
    } catch (error) {
      const { type, message, retryable, attempt, tooLate } = readFailure(error, attempts);
      if (type === 'Cancelled') throw error;
      if (type === 'WorkerStopped' && crashes++ < CRASHES) continue;
      // The worker could not read the request. One that can is running this code.
      if (type === 'NotDeployed' && !retryable) continue;
      if (!retryable) throw new Ending('failed', message);
      const reason = `${model.id} failed ${attempt} times in a row: ${message}`;
      if (tooLate && !untried) {
        // A limit that is raised meanwhile revives the run.
        await sleep(Math.max(1, run.budget.remaining().time ?? 0));
        throw limitReached(run, 'time', reason);
      }
      if (!untried--) throw new Ending('failed', `${reason} Send the run a message to try again.`);
      failOver(run, reason);
    }
  }
}

function failOver(run: Run, reason: string): void {
  run.turns.failOver(run.plan.models.length);
  run.journal.record({ type: 'failover', model: currentModel(run).id, reason: clip(reason.trim(), 500) });
}
