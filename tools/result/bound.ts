import { jsonBytes } from '../../contracts/rules/json';
import { formatBytes, MAX } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import type { GuardVerdict } from '../../contracts/wire/guardrail';
import type { CallError, InlineImage, Outcome } from '../../contracts/wire/outcome';
import { READ_RESULT } from '../../contracts/wire/plan';
import { type Content, toContent } from './content';

/** What an outcome may add to history, and where the rest goes. */
export interface Bounds {
  inlineBytes: number;
  /** For the result and its images together. */
  room?: number;
  /** Stores bytes and gives their id. */
  keep(data: Uint8Array): Promise<string>;
  /** The run's result guardrails. It never rejects. */
  screen?(text: string): Promise<GuardVerdict | null>;
}

const PREVIEW_CHARS = 8000;

/** A tool's result as an outcome that fits history. The tool has succeeded, so nothing here may throw. */
export function boundResult(value: unknown, bounds: Bounds): Promise<Outcome> {
  return boundContent(toContent(value), bounds);
}

export async function boundContent({ result, images }: Content, bounds: Bounds): Promise<Outcome> {
  const text = typeof result === 'string' ? result : JSON.stringify(result);
  const fits = text.length <= bounds.inlineBytes && jsonBytes(result) <= bounds.inlineBytes;
  const outcome = fits ? { result } : await store(text, typeof result !== 'string', bounds);
  if (!images.length) return outcome;
  const room = (bounds.room ?? MAX.outcomeBytes) - jsonBytes(outcome);
  const { kept, lost } = await boundImages(images, room, bounds);
  return {
    ...outcome,
    ...(lost && { result: { result: outcome.result, images_lost: lost }, partial: true }),
    images: kept,
  };
}

/** Keeps images in history while there is room, since then any worker can show them. The rest are stored. */
export async function boundImages(
  images: InlineImage[],
  room: number,
  { keep }: Bounds,
): Promise<{ kept: Outcome['images']; lost?: string }> {
  const kept: NonNullable<Outcome['images']> = [];
  let left = room;
  try {
    for (const { mediaType, data } of images) {
      const inline = data.length <= left;
      if (inline) left -= data.length;
      kept.push(
        inline ? { mediaType, data } : { mediaType, blob: await keep(Buffer.from(data, 'base64')), bytes: data.length },
      );
    }
    return { kept };
  } catch (error) {
    return {
      kept,
      lost: `Images from number ${kept.length + 1} on could not be stored: ${clip(messageOf(error), 300)}`,
    };
  }
}

async function store(text: string, json: boolean, bounds: Bounds): Promise<Exclude<Outcome, { error: CallError }>> {
  const bytes = Buffer.byteLength(text);
  // A character takes up to six bytes of JSON. The copy lets go of the whole text, which a slice would keep alive.
  const preview = Buffer.from(clip(text, Math.min(PREVIEW_CHARS, Math.floor(bounds.inlineBytes / 8)))).toString();
  const shown = { truncated: true, total_bytes: bytes, preview };
  try {
    if (bytes > MAX.resultBytes) throw new Error(`it is over the limit of ${formatBytes(MAX.resultBytes)}`);
    const blob = await bounds.keep(Buffer.from(text));
    const message = `This is only the start of the result. Call ${READ_RESULT} with result_id to page through it or search it.`;
    return { result: { ...shown, result_id: blob, message }, stored: { blob, json } };
  } catch (error) {
    const message = `The call succeeded, but only the start of its result could be kept: ${clip(messageOf(error), 300)}`;
    return { result: { ...shown, message }, partial: true };
  }
}
