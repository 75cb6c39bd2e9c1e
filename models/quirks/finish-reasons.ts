import type { Stop } from '../../contracts/wire/model';
import { isBadCall } from './complaints';

/** Gateways pass on their upstream's word, and Gemini adds a cause, as in `content_filter: PROHIBITED_CONTENT`. */
const REASONS: [RegExp, Stop | 'gave up'][] = [
  [/^(stop|eos(_token)?|end(_turn|_of_turn)?|stop_sequence|complete(d)?|done|finished|normal)$/i, 'end'],
  [/^(tool_calls?|tool_use|function_call)$/i, 'calls'],
  [/^((model_)?length|max_(output_)?tokens|model_context_window_exceeded)$/i, 'cut'],
  [
    /^(content_filter|refusal|safety|recitation|prohibited_content|blocklist|sensitive|guardrail_intervened)/i,
    'refused',
  ],
  [/^(error|abort|network_error|insufficient_system_resource)$/i, 'gave up'],
];

export function readFinishReason(reason: string): Stop | 'gave up' | 'bad call' {
  if (isBadCall(reason)) return 'bad call';
  return REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? 'unknown';
}
