import type { JsonObject } from './json';
import type { InlineImage, Outcome, StoredImage } from './outcome';

/** Fields of a block that only its provider understands, such as citations. They go back to it unchanged. */
export interface NativeFields {
  provider: string;
  fields: JsonObject;
}

export interface Call {
  type: 'call';
  /** Unique in its conversation. */
  id: string;
  name: string;
  /** The arguments as the model wrote them, or `{}` when they are malformed. */
  input: JsonObject;
  /** Set when the arguments were no JSON object. */
  malformed?: { raw: string; error: string };
  native?: NativeFields;
}

/** A part of a reply. A `native` block (thinking, a server tool) is opaque and is shown to its own provider alone. */
export type Block =
  | { type: 'text'; text: string; native?: NativeFields }
  | Call
  | { type: 'native'; provider: string; block: JsonObject };

export interface UserMessage<Image = InlineImage | StoredImage> {
  role: 'user';
  text: string;
  /** Set when Perdure wrote the message, not a person. */
  note?: true;
  images?: Image[];
  /** On the first message of a routed run: the tools offered from the start. */
  loads?: string[];
}

export interface AssistantMessage {
  role: 'assistant';
  turn: number;
  content: Block[];
}

/** One call's outcome. Those of a turn follow its reply, in call order. */
export type ToolMessage<Image = InlineImage | StoredImage> = { role: 'tool'; call: string } & Outcome<Image>;

export type Message<Image = InlineImage | StoredImage> = UserMessage<Image> | AssistantMessage | ToolMessage<Image>;

export function textOf(content: readonly Block[]): string {
  return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

export function callsIn(content: readonly Block[]): Call[] {
  return content.filter((block) => block.type === 'call');
}
