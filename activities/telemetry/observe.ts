// Each model request and each attempt of a tool leaves a log line, metrics and, in a traced run, a span.

import { activityInfo, log, metricMeter } from '@temporalio/activity';
import type { FailureType, Spent, ToolInput, ToolOutput } from '../../contracts/wire/activities';
import type { Reply } from '../../contracts/wire/model';
import { readToolActivityType } from '../../contracts/wire/names';
import type { ModelRequest } from '../../models/model';
import { type Activity, currentRun } from '../runtime/deployment';
import { currentWork, explain } from '../runtime/supervise';
import { agentSpan, chatSpan, toolSpan } from './gen-ai';
import type { SpanEnd, SpanStart } from './tracer';

export const DURATIONS = { model: 'perdure_model_request_duration', tool: 'perdure_tool_attempt_duration' } as const;
const COUNTS = { model: 'perdure_model_requests', tool: 'perdure_tool_attempts' } as const;
const LINES = { model: 'Model request', tool: 'Tool attempt' } as const;
const TOKEN_TYPES = { input: 'input', output: 'output', cacheRead: 'cache_read', cacheWrite: 'cache_write' } as const;
const OUTCOMES: Record<FailureType | 'Cancelled', string> = {
  Declined: 'error',
  Threw: 'error',
  TimedOut: 'timed_out',
  WorkerStopped: 'worker_stopped',
  NotDeployed: 'unavailable',
  Cancelled: 'cancelled',
};

interface Subject<Result> {
  kind: 'model' | 'tool';
  /** Only names from a plan. What a model or a user writes would make the number of series unbounded. */
  labels: Record<string, string>;
  span: Pick<SpanStart, 'name' | 'remote'>;
  attempt: number;
  describe(result?: Result): SpanEnd;
  /** For a result that is no success. */
  fault?(result: Result): string | undefined;
}

export async function observeModel(request: ModelRequest, work: () => Promise<Reply & Spent>): Promise<Reply & Spent> {
  const { provider, id: model } = request.spec;
  const labels = { agent: currentWork().scope.agent, provider, model };
  const span = { name: `chat ${model}`, remote: true } as const;
  const { attempt } = activityInfo();
  const reply = await observe(
    { kind: 'model', labels, span, attempt, describe: (got) => chatSpan(request, got) },
    work,
  );
  const tokens = metricMeter.createCounter('perdure_model_tokens', undefined, 'Tokens that models reported');
  for (const [field, type] of Object.entries(TOKEN_TYPES))
    tokens.add(reply.tokens[field as keyof typeof TOKEN_TYPES] ?? 0, { ...labels, type });
  return reply;
}

export function observeTool(input: ToolInput, work: () => Promise<ToolOutput>): Promise<ToolOutput> {
  const { activityType, attempt } = activityInfo();
  const tool = readToolActivityType(activityType)?.name ?? activityType;
  return observe<ToolOutput>(
    {
      kind: 'tool',
      labels: { agent: input.agent, tool },
      span: { name: `execute_tool ${tool}` },
      attempt: (input.earlier ?? 0) + attempt,
      describe: (output) => toolSpan(tool, input, output && 'outcome' in output ? output.outcome : undefined),
      fault: (output) =>
        'reapprove' in output
          ? 'needs_approval'
          : 'wait' in output
            ? undefined
            : output.outcome.error?.error.toLowerCase(),
    },
    work,
  );
}

/** Reports a run's own span. The workflow chose its id and start, since no one worker sees the whole run. */
export const trace: Activity<'agent:trace'> = async ({ tracer }, input) => {
  const {
    agent,
    trace: { traceId, spanId },
    parentSpanId,
    startedAt,
  } = input;
  const start = { name: `invoke_agent ${agent}`, parent: { traceId, spanId: parentSpanId }, spanId, startedAt };
  tracer?.(start).end(withRun(agentSpan(input), agent));
  return null;
};

async function observe<Result>(subject: Subject<Result>, work: () => Promise<Result>): Promise<Result> {
  const { kind, labels, attempt } = subject;
  const { deployment, scope } = currentWork();
  const span = scope.trace && deployment.tracer?.({ ...subject.span, parent: scope.trace });
  const startedAt = performance.now();

  const report = (result: Result | undefined, fault?: string, message?: string): void => {
    const ms = performance.now() - startedAt;
    const outcome = fault ?? 'ok';
    log.info(LINES[kind], { ...labels, attempt, outcome, ms: Math.round(ms) });
    metricMeter.createCounter(COUNTS[kind], undefined, `${LINES[kind]}s by outcome`).add(1, { ...labels, outcome });
    metricMeter
      .createHistogram(DURATIONS[kind], 'float', 'seconds', `${LINES[kind]} latency`)
      .record(ms / 1000, labels);
    span?.end({
      ...withRun(subject.describe(result), scope.agent, attempt),
      error: fault ? { type: fault, message } : undefined,
    });
  };

  let result: Result;
  try {
    result = await (span ? span.around(work) : work());
  } catch (thrown) {
    const { type, message } = explain(thrown);
    report(undefined, OUTCOMES[type], message);
    throw thrown;
  }
  report(result, subject.fault?.(result));
  return result;
}

function withRun(end: SpanEnd, agent: string, attempt?: number): SpanEnd {
  const run = { 'gen_ai.agent.name': agent, 'gen_ai.conversation.id': currentRun().id, 'perdure.attempt': attempt };
  return { ...end, attributes: { ...end.attributes, ...run } };
}
