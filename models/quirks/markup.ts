// A server that lacks a parser for its model leaves the model's own markup in the text.

const OPENED_THINKING = /^\s*<think>.*?(<\/think>\s*|$)/s;
/** Some chat templates write the opening tag themselves, so only the closing one arrives. */
const CLOSED_THINKING = /^<\/think>[ \t]*(\r?\n\s*|$)/m;
const CODE = /```.*?```|`[^`\n]*`/gs;
const CALL_MARKUP =
  /<(\w+:)?(tool_calls?|function_calls?)>\s*([[{<]|[\w.-]+\s*[<{(]|$)|<function=|<invoke name=|\[TOOL_CALLS\]|<\|python_tag\|>|<[|｜]tool[_▁]calls?[_▁](section_)?begin[|｜]>/;
const BARE_CALL = /^\s*(?:```json\s*)?\[?\s*\{\s*"name":\s*"([^"]+)",\s*"(?:arguments|parameters)":/;

/** The text so far, for a watcher. It only ever grows. */
export const afterOpenedThinking = (text: string): string => text.replace(OPENED_THINKING, '');

/** `text` without the thinking that it starts with. */
export function afterThinking(text: string): string {
  if (OPENED_THINKING.test(text)) return afterOpenedThinking(text);
  const end = CLOSED_THINKING.exec(text);
  return end && !/<think>|```/.test(text.slice(0, end.index).replace(CODE, ''))
    ? text.slice(end.index + end[0].length)
    : text;
}

/** Whether the text is an attempt to call a tool. Markup that is quoted as code is none. */
export function holdsCall(text: string, tools: readonly { name: string }[]): boolean {
  const named = BARE_CALL.exec(text)?.[1];
  return tools.length > 0 && (CALL_MARKUP.test(text.replace(CODE, '')) || tools.some(({ name }) => name === named));
}
