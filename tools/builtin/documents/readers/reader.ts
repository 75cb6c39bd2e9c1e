import { stripVTControlCharacters } from 'node:util';
import { formatBytes } from '../../../../contracts/rules/sizes';
import { decodeText } from '../../../../util/decode-text';
import { loadPeer } from '../../../../util/load-peer';
import type { Passage } from '../chunk';

/** What a file holds. */
export interface FileContent {
  title?: string;
  tags?: string[];
  passages: Passage[];
}

/** Hears of something that was read in spite of a fault, or left out. */
export type Warn = (message: string) => void;

/** It throws the cause and the remedy for a file that cannot be read. */
export type Reader = (bytes: Buffer, warn: Warn) => FileContent | Promise<FileContent>;

export const MAX_TEXT_BYTES: number = 32 * 2 ** 20;

/** Names all the packages that a format needs in one command, if any is missing. */
export function needPeers(feature: string, names: string[]): void {
  for (const name of names) loadPeer(name, feature, names.join(' '));
}

/** A small file can stand for far more text, by repeating a cell or a key. */
export function refuseLongText(chars: number): void {
  if (chars > 4 * MAX_TEXT_BYTES)
    throw new Error(`Its text is over the limit of ${formatBytes(4 * MAX_TEXT_BYTES)}. Split it.`);
}

export function decode(bytes: Buffer, options?: { html: boolean }): string {
  const text = decodeText(bytes, options);
  if (text !== undefined) return text;
  throw new Error(
    'It holds a NUL byte, or is not UTF-8 text and names no other encoding. Save it as UTF-8 or, if it is binary, give it its true extension.',
  );
}

/** One spelling for text that reads the same, with no control character to reach a terminal or to end a C string. */
export function tidy(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r{0,2}\n|[\r\f\v\u0085\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\t\n]|[\u00ad\u200b\ufeff]/gu, '')
    .replace(/\p{Zs}/gu, ' ')
    .replace(/(?<![ \t])[ \t]+\n/g, '\n')
    .toWellFormed()
    .normalize('NFC');
}

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
