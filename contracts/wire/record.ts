import type { RunProgress } from './queries';
import type { EntryValues } from './state';

/**
 * What an execution leaves in its history as it closes, so that it can be read with no worker. It is stored as JSON,
 * gzipped, in base64. A field `#name` stands for `name`, and holds the fingerprint of a value that history has already.
 */
export interface ExecutionRecord {
  events: object[];
  /** The number of the last event. */
  last: number;
  previous?: string;
  /** Absent at a rollover. */
  end?: { messages: object[]; progress: RunProgress; sent: EntryValues['sent'] };
}
