// What servers say when they refuse a request. Few give a code, so most are known by their words.

const anyOf =
  (...patterns: RegExp[]) =>
  (complaint: string): boolean =>
    patterns.some((pattern) => pattern.test(complaint));

/** The conversation must be compacted. */
export const needsNewPrefix = anyOf(
  /\b(prompt|input|context|conversation|messages?|request)( length| size| tokens?)? (is |was |are )?too (long|large)/i,
  /context_length_exceeded|exceed_context_size|context_window_exceeded|request_json_values_limit|request_body_too_large/,
  /exceed\w* [\w' ]{0,30}context|context (limit|length|size|window) (has been |was |is )?exceeded/i,
  /(maximum|max)[ _](context|model|prompt|input|sequence)[ _](length|len|size|tokens)/i,
  // vLLM, then Gemini and Bedrock, then Kimi.
  /context (length|window|size) (is|of) (only )?\d|(longer|larger|greater) than the (model's )?context/i,
  /exceeds the maximum number of tokens|too many (input|prompt|total text) (tokens|bytes)|input token count.{0,30}exceeds/i,
  /exceed\w* (the |your )?model('s)? token limit|prompt token count.{0,30}exceeds|input length.{0,40}(exceeds|should be)/i,
  // Groq, then Text Generation Inference.
  /reduce the length of the messages|`inputs` tokens \+ `max_new_tokens` must be/i,
  // Anthropic, of thinking blocks and of images in number.
  /bound to a different conversation|too much media|many-image/i,
);

/** The server parses the model's calls itself, and could not: Groq, Ollama, llama.cpp, Gemini and Bedrock. */
export const isBadCall = anyOf(
  /tool_use_failed|output_parse_failed|tool call validation failed/i,
  /(error parsing|(failed|unable) to parse) (the )?(tool[ _]call|function[ _]call|input at pos)/i,
  /MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL|malformed_(tool_use|model_output)|invalid sequence as part of ToolUse/i,
);

export const refusesImage = anyOf(
  /media_processing_failed|image_dimensions_too_large|invalid_image|image_parse_error|image_too_large/,
  /(process|decode|load|read|support|accept|unsupported|invalid)\w* (\w+ ){0,3}(images?|image_url|vision|multi-?modal)\b/i,
  /\b(images?|image_url|vision|multi-?modal)\b.{0,60}(not (supported|enabled|valid|allowed)|only supported|unsupported|exceed|too large|does not match)/i,
  /unknown variant `image_url`|not a (multi-?modal|vision) model/i,
);

/** A PDF that is broken or too long, or a server that knows no such part: llama.cpp, vLLM, Ollama and DeepSeek. */
export const refusesDocument = anyOf(
  /\bpdf\b|\bdocuments?\b|file_data|invalid_file|unsupported_file|\bfile (content|part|type|input)s?\b/i,
  /unsupported content\S*\.type|unknown (part type|variant):? .?file|invalid (message format|content type)/i,
);

export const refusesSchema = anyOf(
  /invalid_function_parameters|invalid schema|schema conversion failed|is not a .?regex|(parse|parsing|initialize) (grammar|samplers)/i,
  /pattern must start with|function_?declarations.{0,80}(parameters|unknown name)/i,
);

/** DeepSeek and Kimi want `reasoning_content` on every assistant message. */
export const wantsReasoning = anyOf(
  /reasoning_content.{0,80}(passed back|missing|required)|missing.{0,20}reasoning_content/i,
);

/** Mistral, and chat templates that follow it. */
export const refusesUserAfterTool = anyOf(/role .?user.? after role .?tool|roles must alternate/i);

/** On Chat Completions, OpenAI's newer models call tools only with reasoning switched off. */
export const refusesReasoningWithTools = anyOf(/tools.{0,80}reasoning_effort|reasoning_effort.{0,80}tools/i);

export const refusesMaxTokens = anyOf(
  /max_?(completion_|output_?)?tokens.{0,80}(too large|at most|maximum|less than|range|>|<=)|range of max_tokens/i,
);

export const isOutOfMoney = anyOf(/spend_limit|insufficient_quota|billing_hard_limit|credit balance|API usage limits/i);

/** A user's own client finds this out before it sends anything. */
export const lacksCredentials = anyOf(
  /Credentials(Provider)?Error|LoadAPIKeyError|Could not (load|resolve) [\w ]*(credentials|authentication)/,
);
