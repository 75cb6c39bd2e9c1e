// Perdure's requests and results in the terms of OpenTelemetry's GenAI conventions.

import { clip } from '../../contracts/rules/text';
import type { Activities, Spent, ToolInput } from '../../contracts/wire/activities';
import type { Block, Message } from '../../contracts/wire/conversation';
import { promptTokens, type Reply, type Stop } from '../../contracts/wire/model';
import { type Outcome, outcomeText } from '../../contracts/wire/outcome';
import type { ModelRequest } from '../../models/model';
import type { SpanEnd } from './tracer';

/** For one text. Collectors refuse a whole batch that is too large. */
const CHARS = 8000;
const FINISH_REASONS: Partial<Record<Stop, string>> = {
  end: 'stop',
  calls: 'tool_call',
  cut: 'length',
  refused: 'content_filter',
};

export function chatSpan({ spec, instructions, messages }: ModelRequest, reply?: Reply & Spent): SpanEnd {
  const finish = reply && (FINISH_REASONS[reply.stop] ?? reply.stop);
  return {
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': spec.provider,
      'gen_ai.request.model': spec.id,
      'gen_ai.request.max_tokens': spec.maxTokens,
      'gen_ai.response.finish_reasons': finish && [finish],
      'gen_ai.usage.input_tokens': reply && promptTokens(reply.tokens),
      'gen_ai.usage.output_tokens': reply?.tokens.output,
      'gen_ai.usage.cache_read.input_tokens': reply?.tokens.cacheRead,
      'gen_ai.usage.cache_write.input_tokens': reply?.tokens.cacheWrite,
      // The earlier name, which dashboards may still read.
      'gen_ai.usage.cache_creation.input_tokens': reply?.tokens.cacheWrite,
      'perdure.dollars': reply?.dollars ?? undefined,
    },
    content() {
      // Earlier spans hold the rest, and repeating it would make a trace grow with the square of its turns.
      const fresh = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
      return {
        'gen_ai.system_instructions': JSON.stringify([textPart(instructions)]),
        'gen_ai.input.messages': JSON.stringify(fresh.map((each) => ({ role: each.role, parts: partsOf(each) }))),
        'gen_ai.output.messages':
          reply && JSON.stringify([{ role: 'assistant', parts: reply.content.flatMap(blockParts) }]),
      };
    },
  };
}

export function toolSpan(name: string, { input, call }: ToolInput, outcome?: Outcome): SpanEnd {
  return {
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.id': call,
    },
    content: () => ({
      'gen_ai.tool.call.arguments': clip(JSON.stringify(input), CHARS),
      'gen_ai.tool.call.result': outcome && clip(outcomeText(outcome), CHARS),
    }),
  };
}

/** The totals are not `gen_ai.usage`, which backends add up over a trace and would count twice. */
export function agentSpan({ status, usage, provider }: Parameters<Activities['agent:trace']>[0]): SpanEnd {
  return {
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.provider.name': provider,
      'perdure.run.status': status,
      'perdure.run.input_tokens': usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens,
      'perdure.run.output_tokens': usage.outputTokens,
      'perdure.run.tool_calls': usage.toolCalls,
      'perdure.run.dollars': usage.dollars ?? undefined,
    },
    error: status === 'failed' ? { type: status } : undefined,
  };
}

function textPart(text: string): object {
  return { type: 'text', content: clip(text, CHARS) };
}

function partsOf(message: Message): object[] {
  if (message.role === 'assistant') return message.content.flatMap(blockParts);
  if (message.role === 'user') return [textPart(message.text)];
  return [{ type: 'tool_call_response', id: message.call, response: clip(outcomeText(message), CHARS) }];
}

function blockParts(block: Block): object[] {
  if (block.type !== 'call') return block.type === 'text' ? [textPart(block.text)] : [];
  const json = JSON.stringify(block.input);
  const input = json.length > CHARS ? clip(json, CHARS) : block.input;
  return [{ type: 'tool_call', id: block.id, name: block.name, arguments: input }];
}
