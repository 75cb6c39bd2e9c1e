import type { JsonObject } from '../rules/json';
import type { ImageType, InlineImage, Outcome, StoredImage } from './outcome';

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

/** A file that a person attached: as base64, or as pieces in the blob store. `bytes` is its size as base64. */
export type AttachedFile = { mediaType: ImageType | 'application/pdf'; name?: string } & (
  | { data: string }
  | { blobs: string[]; bytes: number }
);

/** A PDF as base64. */
export interface InlineDocument {
  mediaType: 'application/pdf';
  name?: string;
  data: string;
}

/** A message of a conversation that began elsewhere. */
export interface EarlierMessage {
  role: 'user' | 'assistant';
  text: string;
}

export interface UserMessage<Image = InlineImage | StoredImage> {
  role: 'user';
  text: string;
  /** Set when Perdure wrote the message, not a person. */
  note?: true;
  images?: Image[];
  /** As a run stores them. A model is given them as `images` and `documents`. */
  files?: AttachedFile[];
  documents?: InlineDocument[];
  /** The id that its sender gave it. */
  id?: string;
  /** Marks the task, where earlier messages come before it. */
  task?: true;
  /** On the first message of a routed run: the tools offered from the start. */
  loads?: string[];
}

export interface AssistantMessage {
  role: 'assistant';
  /** 0 for a message from before the run. */
  turn: number;
  content: Block[];
}

/** One call's outcome. Those of a turn follow its reply, in call order. */
export type ToolMessage<Image = InlineImage | StoredImage> = { role: 'tool'; call: string } & Outcome<Image>;

/** One entry of a transcript: a person's message, a reply of the model, or a call's outcome. */
export type Message<Image = InlineImage | StoredImage> = UserMessage<Image> | AssistantMessage | ToolMessage<Image>;

/** A reply's text. Neighbouring texts are one passage, split for citations. `gap` goes between passages. */
export function textOf(content: readonly Block[], gap = '\n\n'): string {
  return content.reduce((text, block, index) => {
    if (block.type !== 'text') return text;
    return text + (text && content[index - 1]?.type !== 'text' ? gap : '') + block.text;
  }, '');
}

export function callsIn(content: readonly Block[]): Call[] {
  return content.filter((block) => block.type === 'call');
}

export function fileNames(files: readonly Pick<AttachedFile, 'name' | 'mediaType'>[]): string[] {
  return files.map(({ name, mediaType }) => name ?? mediaType);
}
