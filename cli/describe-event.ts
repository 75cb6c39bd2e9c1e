import { clip } from '../contracts/rules/text';
import type { CallError } from '../contracts/wire/outcome';
import type { RunEvent } from '../contracts/wire/run';
import { count } from '../util/count';
import { formatMs } from './format';
import { oneLine, type Style } from './output';

const brief = (text: string, max = 120): string => clip(oneLine(text), max);

/** The line that tells of an event. */
export function describeEvent(
  event: Exclude<RunEvent, { type: 'text' | 'thinking' | 'arguments' | 'withdraw' | 'finished' }>,
): [string, Style?] {
  switch (event.type) {
    case 'message':
      return [`> ${brief(event.text, 200)}`, 'bold'];
    case 'reply':
      return [`Turn ${event.turn} (${event.model})`, 'bold'];
    case 'call':
      return [`  ${event.parent ? '  ' : ''}→ ${brief(event.tool)} ${brief(event.input)}`];
    case 'outcome': {
      if (event.error) return [`  ✗ ${brief(event.tool)} ${event.error}: ${brief(causeOf(event.text), 200)}`, 'red'];
      const attempts = event.attempts > 1 ? `, ${count(event.attempts, 'attempt')}` : '';
      const how = `${formatMs(event.ms)}${attempts}${event.fallback ? ', fallback' : ''}`;
      return [`  ✓ ${event.tool} (${how}) ${brief(event.text)}`, event.fallback ? 'yellow' : 'green'];
    }
    case 'retry':
      return [
        `  ↻ ${event.tool ?? 'The model'} failed attempt ${event.attempt}, retrying: ${brief(event.error, 200)}`,
        'yellow',
      ];
    case 'approval':
      return [`  ? ${event.tool}, called by ${event.agent}, waits for approval ${event.id}`, 'yellow'];
    case 'decision': {
      const by = event.by ? ` by ${brief(event.by)}` : '';
      const how = `${event.edited ? ', with edited arguments' : ''}${event.reason ? `: ${brief(event.reason)}` : ''}`;
      return [`  ${event.tool} was ${event.approved ? 'approved' : 'denied'}${by}${how}`];
    }
    case 'wait': {
      const what = { question: 'an answer', event: `the event ${brief(event.name ?? '')}`, sleep: 'its time' }[
        event.kind
      ];
      return [`  ? ${event.tool}, called by ${event.agent}, waits for ${what}`, 'yellow'];
    }
    case 'resume':
      return [`  ${event.tool} goes on: ${event.how}${event.by ? ` by ${brief(event.by)}` : ''}`];
    case 'misfit':
      return [
        `  What was delivered as ${brief(event.name)} does not fit ${event.tool}: ${brief(event.reason, 200)}`,
        'yellow',
      ];
    case 'progress':
      return [`  … ${event.tool}: ${brief(event.text)}`, 'dim'];
    case 'guardrail': {
      const did = { block: 'blocked', replace: 'changed', error: 'failed on' }[event.verdict];
      const what = event.tool ? `the ${event.on} of ${event.tool}` : `the ${event.on}`;
      return [`  A guardrail ${did} ${what}${event.reason ? `: ${brief(event.reason, 200)}` : ''}`, 'yellow'];
    }
    case 'answer':
      return ['  The answer has passed its guardrail.', 'dim'];
    case 'replan':
      return event.error
        ? [`The run keeps its plan: ${brief(event.error, 200)}`, 'yellow']
        : [`The run has a new plan, with ${event.model}.`, 'dim'];
    case 'reconciliation':
      return [
        `  ${event.tool} ${event.applied ? 'took' : 'had no'} effect${event.by ? `, says ${brief(event.by)}` : ''}`,
      ];
    case 'compaction':
      return [`The conversation was summarised at turn ${event.turn}.`, 'dim'];
    case 'failover':
      return [`${event.model} takes over: ${brief(event.reason, 200)}`, 'yellow'];
    case 'gap':
      return ['Earlier events have passed retention.', 'dim'];
    case 'end':
      return [`Ended: ${event.status}${event.reason ? `. ${event.reason}` : ''}`, 'bold'];
  }
}

/** The telling part of an error that the model read. */
function causeOf(text: string): string {
  try {
    const { field_errors, last_error, parse_error, reason, message } = JSON.parse(text) as CallError;
    const fields = field_errors?.map(({ field, issue }) => `${field} ${issue}`).join('; ');
    return fields ?? last_error ?? parse_error ?? reason ?? message;
  } catch {
    // An event clips a long error, after the part that matters.
    return text.replace(/^.*?"message":"/, '');
  }
}
