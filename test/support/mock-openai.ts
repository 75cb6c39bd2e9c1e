// The mock's Chat Completions API.
import { argumentPieces, stopWord, textsOf, toolFaults, toResult } from './mock-shared';
import type { Dialect, Wire } from './mock-types';

const STOPS = { end: 'stop', calls: 'tool_calls', cut: 'length', refused: 'content_filter' };

const from = (role: string, body: Wire): Wire[] => body.messages.filter((message: Wire) => message.role === role);

function* messageFaults(messages: Wire[]): Iterable<string> {
  const open = new Set<string>();
  for (const [index, { role, content, tool_calls: calls, tool_call_id }] of messages.entries()) {
    const at = `messages.${index}`;
    if (role === 'tool') {
      if (!open.delete(tool_call_id)) yield `${at} answers no open call`;
      if (typeof content !== 'string') yield `${at}: a result can hold only text`;
      continue;
    }
    if (open.size) yield `${at} comes before every call has its result`;
    if (!content?.length && !calls) yield `${at} has no content`;
    if (calls?.length === 0) yield `${at} has an empty list of calls`;
    // OpenAI allows this, but the chat templates of many local models do not.
    if (role === 'user' && messages[index - 1]?.role === 'user') yield `${at} follows another user message`;
    for (const { id, function: call } of calls ?? []) {
      if (!id || id.length > 40 || open.has(id)) yield `${at}: the id ${id} is invalid or repeated`;
      if (!/^[\w-]+$/.test(call.name)) yield `${at}: the name ${call.name} is invalid`;
      if (!toResult(id, call.arguments).json) yield `${at}: the arguments of ${id} are no JSON`;
      open.add(id);
    }
  }
  if (open.size) yield 'the last calls have no results';
}

export const openaiDialect: Dialect = {
  read: (body) => ({
    provider: 'openai',
    instructions: textsOf(from('system', body)[0]?.content).join(''),
    tools: (body.tools ?? []).map((tool: Wire) => tool.function.name),
    turn: from('assistant', body).length,
    said: from('user', body).flatMap((message) => textsOf(message.content)),
    results: from('tool', body).map((message) => toResult(message.tool_call_id, message.content)),
  }),

  *faults(body) {
    const tools: Wire[] = body.tools ?? [];
    if (body.tools?.length === 0 || tools.length > 128) yield 'tools must hold from 1 to 128 tools';
    if (body.max_tokens && body.max_completion_tokens) yield 'max_tokens and max_completion_tokens are both set';
    if (!from('user', body).length) yield 'the conversation has no user message';
    yield* toolFaults(
      tools.map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
      64,
    );
    yield* messageFaults(body.messages);
  },

  prefix: (body) => ({
    system: null,
    tools: body.tools ?? [],
    toolsGrow: true,
    messages: body.messages.map((value: Wire) => ({ value, stamps: (value.tool_calls ?? []).map((c: Wire) => c.id) })),
  }),

  stream(step, stamp) {
    const { input = 10, output = 10, cacheRead = 0, cacheWrite = 0 } = step.usage ?? {};
    const head = { id: stamp(), object: 'chat.completion.chunk' };
    const chunk = (delta: object, finish_reason: string | null = null): object => ({
      ...head,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const body = [
      chunk({ role: 'assistant', content: '' }),
      ...(step.thinking ? [chunk({ reasoning_content: step.thinking })] : []),
      ...[step.text ?? []].flat().map((content) => chunk({ content })),
      ...(step.calls ?? []).flatMap((call, index) =>
        [
          { id: call.id ?? stamp(), type: 'function', function: { name: call.name, arguments: '' } },
          ...argumentPieces(call).map((piece) => ({ function: { arguments: piece } })),
        ].map((part) => chunk({ tool_calls: [{ index, ...part }] })),
      ),
    ];
    const usage = {
      prompt_tokens: input + cacheRead + cacheWrite,
      completion_tokens: output,
      prompt_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
    };
    return { body, ending: [chunk({}, stopWord(step, STOPS)), { ...head, choices: [], usage }] };
  },

  error: ({ status, message = `Scripted ${status}`, code = null }) => ({
    error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', param: null, code },
  }),
  frame: (event) => `data: ${JSON.stringify(event)}\n\n`,
  farewell: 'data: [DONE]\n\n',
};
