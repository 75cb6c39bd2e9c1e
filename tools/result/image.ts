import { z } from 'zod';
import type { ImageType } from '../../contracts/wire/outcome';

const MARK = Symbol.for('perdure.Image');

/** A picture for the model to see. Make one with `image`. */
export interface Image {
  readonly mediaType: ImageType;
  readonly data: Uint8Array | string;
}

/**
 * A picture that a tool can return, alone or anywhere inside its result. `data` is its bytes, or those as base64. It
 * never throws, so a tool that did its work does not fail over a picture: the model is told why one is missing. It is
 * at most 8,000 pixels a side, and a result holds at most 20. Only its header is checked, not its pixels.
 */
export function image(data: Uint8Array | string, mediaType: ImageType): Image {
  return { [MARK]: true, mediaType, data } as Image;
}

export function isImage(value: unknown): value is Image {
  return typeof value === 'object' && value !== null && MARK in value;
}

/** Stands for an `image()` in a tool's `output`. */
export function imageSchema(): z.ZodType<Image, Image> {
  return z.custom<Image>(isImage, 'must be made with image()').meta({ description: 'An image' });
}
