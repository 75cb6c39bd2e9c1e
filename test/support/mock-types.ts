import type { IncomingHttpHeaders } from 'node:http';

export type Provider = 'anthropic' | 'openai';

// biome-ignore lint/suspicious/noExplicitAny: a request is whatever JSON arrived, and checking it is the mock's job
export type Wire = any;

export interface MockError {
  status: number;
  message?: string;
  /** Anthropic's `error_code`, or OpenAI's `code`. */
  code?: string;
  headers?: Record<string, string>;
  /** Sent in place of the provider's usual body. */
  body?: unknown;
}

/** One response. */
export interface Step {
  thinking?: string;
  /** A list streams as that many deltas. */
  text?: string | string[];
  /** `raw` is the arguments as text, in place of `input`. An `id` of your own escapes the append-only check. */
  calls?: { name: string; input?: unknown; raw?: string; id?: string }[];
  /** `end`, `calls`, `cut` or `refused`; any other word is sent as it is. Default: `calls` if there are any. */
  stop?: string;
  /** Default: 10 in and 10 out. `input` leaves out cached tokens. */
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number };
  /** An HTTP error, in place of a reply. */
  error?: MockError;
  /**
   * `hang` never answers. The rest strike after the content: `drop` breaks the socket, `stall` goes silent, `end`
   * closes cleanly, `error` sends an overload event, and `restart` sends the whole reply again.
   */
  fault?: 'hang' | 'drop' | 'stall' | 'end' | 'error' | 'restart';
  /** The pause before each event. */
  paceMs?: number;
  /** The provider's own stream events, in place of the fields above. */
  events?: object[];
}

/** A request in terms that hold for both providers, beside its raw `body`. */
export interface MockRequest {
  provider: Provider;
  instructions: string;
  /** The tools that the model can see, which leaves out deferred ones that nothing has loaded. */
  tools: string[];
  /** The replies that the conversation already holds. */
  turn: number;
  /** The texts on the user's side, oldest first. The first is the task. */
  said: string[];
  /** Every result in the conversation, oldest first. `json` is the text parsed, if it is JSON. */
  results: { id: string; text: string; json: Wire }[];
  body: Wire;
  headers: IncomingHttpHeaders;
  at: number;
}

/** What must stay the same from one request of a conversation to the next. */
export interface Prefix {
  system: unknown;
  tools: unknown[];
  /** Whether tools may be added at the end. */
  toolsGrow: boolean;
  /** `stamps` are a reply's call ids and signatures. */
  messages: { value: unknown; stamps: string[] }[];
}

export interface Dialect {
  read(body: Wire): Omit<MockRequest, 'body' | 'headers' | 'at'>;
  /** The reasons for which the real API would answer 400. */
  faults(body: Wire): Iterable<string>;
  prefix(body: Wire): Prefix;
  stream(step: Step, stamp: () => string): { body: object[]; ending: object[] };
  error(error: MockError): object;
  frame(event: Wire): string;
  farewell: string;
}
