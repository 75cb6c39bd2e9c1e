import type { RunEvent } from '../../contracts/wire/run';
import type { Tone } from '../parts/status';

export interface Note {
  tone: Tone;
  text: string;
}

const VERDICTS = { block: 'blocked', replace: 'rewrote', error: 'could not check' };
const RESUMED = {
  answered: 'was answered',
  delivered: 'got its event',
  woken: 'was woken',
  expired: 'ran out of time',
};

/** One sentence for an event that is neither a message, a reply nor a call. */
export function toNote(event: RunEvent): Note | undefined {
  const by = 'by' in event && event.by ? ` by ${event.by}` : '';
  const why = 'reason' in event && event.reason ? `: ${event.reason}` : '';
  switch (event.type) {
    case 'decision':
      return event.approved
        ? { tone: 'good', text: `${event.tool} was approved${by}${event.edited ? ', with edited arguments' : ''}` }
        : { tone: 'bad', text: `${event.tool} was denied${by}${why}` };
    case 'resume':
      return { tone: event.how === 'expired' ? 'attention' : 'good', text: `${event.tool} ${RESUMED[event.how]}${by}` };
    case 'misfit':
      return { tone: 'attention', text: `The delivery ${event.name} did not fit ${event.tool}${why}` };
    case 'guardrail':
      return { tone: 'attention', text: `A guardrail ${VERDICTS[event.verdict]} the ${event.on}${why}` };
    case 'replan':
      return event.error
        ? { tone: 'bad', text: `No new plan could be had: ${event.error}` }
        : { tone: 'quiet', text: `Took a new plan, with ${event.model}` };
    case 'reconciliation':
      return { tone: 'quiet', text: `${event.tool} was settled as ${event.applied ? '' : 'not '}applied${by}` };
    case 'compaction':
      return { tone: 'quiet', text: 'Earlier turns were summarized for the model' };
    case 'failover':
      return { tone: 'attention', text: `Changed to ${event.model}${why}` };
    case 'gap':
      return { tone: 'quiet', text: 'Earlier events are no longer kept' };
    default:
      return undefined;
  }
}
