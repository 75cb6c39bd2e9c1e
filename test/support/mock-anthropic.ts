// The mock's Messages API.
import { argumentPieces, partsOf, stopWord, textsOf, toolFaults, toResult } from './mock-shared';
import type { Dialect, Wire } from './mock-types';

const STOPS = { end: 'end_turn', calls: 'tool_use', cut: 'max_tokens', refused: 'refusal' };
const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const only = (type: string, content: Wire): Wire[] => partsOf(content).filter((block) => block.type === type);
const allBlocks = (body: Wire): Wire[] => body.messages.flatMap((message: Wire) => partsOf(message.content));
const referencesIn = (body: Wire): string[] =>
  only('tool_result', allBlocks(body))
    .flatMap((result) => only('tool_reference', result.content))
    .map((reference) => reference.tool_name);

function* messageFaults(messages: Wire[]): Iterable<string> {
  const seen = new Set<string>();
  let open: string[] = [];
  for (const [index, message] of messages.entries()) {
    const at = `messages.${index}`;
    const blocks = partsOf(message.content);
    const results = only('tool_result', blocks);
    if (!blocks.length) yield `${at} has no content`;
    if (textsOf(blocks).some((text) => !text.trim())) yield `${at} has a blank text block`;
    if (only('thinking', blocks).some((block) => !block.signature)) yield `${at} has thinking with no signature`;
    if (blocks.at(-1)?.type === 'thinking') yield `${at} ends in thinking`;
    if (String(results.map((result) => result.tool_use_id).sort()) !== String(open.sort()))
      yield `${at} must hold one result for each call of the message before it, and no other`;
    if (blocks.slice(0, results.length).some((block) => block.type !== 'tool_result'))
      yield `${at} must put its results first`;
    for (const { content, is_error } of results) {
      const references = only('tool_reference', content).length;
      if (is_error && !content?.length) yield `${at} has an empty error`;
      if (Array.isArray(content) && textsOf(content).some((text) => !text.trim())) yield `${at} has blank result text`;
      if (references && references < content.length) yield `${at} mixes tool references with other content`;
    }
    open = [];
    for (const { id, name, input } of only('tool_use', blocks)) {
      if (!/^[\w-]+$/.test(id) || seen.has(id)) yield `${at}: the id ${id} is invalid or repeated`;
      if (!/^[\w-]{1,128}$/.test(name)) yield `${at}: the name ${name} is invalid`;
      if (typeof input !== 'object' || !input || Array.isArray(input)) yield `${at}: the input of ${id} is no object`;
      seen.add(id);
      open.push(id);
    }
  }
  if (open.length) yield 'the last calls have no results';
}

export const anthropicDialect: Dialect = {
  read(body) {
    const loaded = referencesIn(body);
    return {
      provider: 'anthropic',
      instructions: textsOf(body.system).join(''),
      tools: [...new Set([...(body.tools ?? []).flatMap((t: Wire) => (t.defer_loading ? [] : t.name)), ...loaded])],
      turn: body.messages.filter((message: Wire) => message.role === 'assistant').length,
      said: body.messages.flatMap((message: Wire) => (message.role === 'user' ? textsOf(message.content) : [])),
      results: only('tool_result', allBlocks(body)).map((result) => toResult(result.tool_use_id, result.content)),
    };
  },

  *faults(body) {
    const tools: Wire[] = body.tools ?? [];
    const last = body.messages.at(-1);
    if (!(body.max_tokens >= 1)) yield 'max_tokens is required';
    if (textsOf(body.system).some((text) => !text.trim())) yield 'system has a blank text block';
    const own = tools.filter((tool) => !tool.type).map(({ name, input_schema }) => ({ name, schema: input_schema }));
    yield* toolFaults(own, 128);
    if (tools.length && tools.every((tool) => tool.defer_loading)) yield 'every tool is deferred';
    if (tools.some((tool) => tool.defer_loading && tool.cache_control)) yield 'a deferred tool has cache_control';
    for (const name of referencesIn(body))
      if (!tools.some((tool) => tool.name === name)) yield `the tool reference ${name} names no tool`;
    if ([...tools, ...partsOf(body.system), ...allBlocks(body)].filter((part) => part.cache_control).length > 4)
      yield 'more than 4 blocks have cache_control';
    if (['any', 'tool'].includes(body.tool_choice?.type)) yield 'a tool choice cannot be forced';
    if (body.messages[0]?.role !== 'user') yield 'the conversation must start with the user';
    if (last?.role === 'assistant' && partsOf(last.content).every((block) => block.type === 'text'))
      yield 'a reply cannot be prefilled: the conversation must end with the user';
    yield* messageFaults(body.messages);
  },

  prefix: (body) => ({
    system: partsOf(body.system),
    tools: (body.tools ?? []).filter((tool: Wire) => !tool.defer_loading),
    toolsGrow: false,
    messages: body.messages.map(({ role, content }: Wire) => ({
      value: [role, partsOf(content)],
      stamps: partsOf(content).flatMap((block) => block.signature ?? block.id ?? []),
    })),
  }),

  stream(step, stamp) {
    const { input = 10, output = 10, cacheRead = 0, cacheWrite = 0 } = step.usage ?? {};
    const usage = { input_tokens: input, cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite };
    const message = { id: stamp(), type: 'message', role: 'assistant', content: [], stop_reason: null };
    const body: object[] = [{ type: 'message_start', message: { ...message, usage: { ...usage, output_tokens: 1 } } }];
    let blocks = 0;
    const add = (content_block: object, deltas: object[]): void => {
      const index = blocks++;
      body.push({ type: 'content_block_start', index, content_block });
      for (const delta of deltas) body.push({ type: 'content_block_delta', index, delta });
      body.push({ type: 'content_block_stop', index });
    };
    if (step.thinking !== undefined)
      add({ type: 'thinking', thinking: '', signature: '' }, [
        { type: 'thinking_delta', thinking: step.thinking },
        { type: 'signature_delta', signature: stamp() },
      ]);
    if (step.text !== undefined)
      add(
        { type: 'text', text: '', citations: null },
        [step.text].flat().map((text) => ({ type: 'text_delta', text })),
      );
    for (const call of step.calls ?? [])
      add(
        { type: 'tool_use', id: call.id ?? stamp(), name: call.name, input: {}, caller: { type: 'direct' } },
        argumentPieces(call).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      );
    const delta = { stop_reason: stopWord(step, STOPS) };
    const totals = { input_tokens: null, output_tokens: output };
    return { body, ending: [{ type: 'message_delta', delta, usage: totals }, { type: 'message_stop' }] };
  },

  error: ({ status, message = `Scripted ${status}`, code }) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'api_error', message, ...(code && { details: { error_code: code } }) },
  }),
  frame: (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
  farewell: '',
};
