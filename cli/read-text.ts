import { createReadStream } from 'node:fs';
import type { Json } from '../contracts/rules/json';
import { assertMessage } from '../contracts/rules/limits';
import { formatBytes, MAX } from '../contracts/rules/sizes';
import { messageOf } from '../contracts/rules/text';
import { oneLine } from './output';

/** A task or a message: the argument, else the file, else standard input. */
export async function readText(what: 'task' | 'message' | 'answer', given?: string, file?: string): Promise<string> {
  if (given !== undefined && file !== undefined)
    throw new Error(`Give the ${what} as an argument or with --file, not both.`);
  const missing = new Error(`There is no ${what}. Give it as an argument, with --file, or on standard input.`);
  if (given === undefined && file === undefined && process.stdin.isTTY) throw missing;
  const text = given === undefined || given === '-' ? await read(what, file) : given;
  if (!text.trim()) throw file === undefined ? missing : new Error(`${file} is empty. Write the ${what} in it.`);
  assertMessage(`The ${what}`, text);
  return text;
}

/** The JSON in a file, or on standard input when `file` is `-`. */
export async function readJson(what: string, file: string): Promise<Json> {
  const text = await read(what, file === '-' ? undefined : file);
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw new Error(`${file} is not JSON (${oneLine(messageOf(error))}). Write the ${what} in it as JSON.`);
  }
}

async function read(what: string, file: string | undefined): Promise<string> {
  const source = file ?? 'Standard input';
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === undefined ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX.messageBytes) break;
    }
  } catch (error) {
    throw new Error(`${source} could not be read (${messageOf(error)}). Name a text file that holds the ${what}.`);
  }
  if (bytes > MAX.messageBytes) {
    const limit = formatBytes(MAX.messageBytes);
    throw new Error(`${source} is over the limit of ${limit} for a ${what}. Put the bulk where a tool can read it.`);
  }
  const text = decode(Buffer.concat(chunks));
  if (text === undefined) throw new Error(`${source} is not UTF-8 text. Save it as UTF-8.`);
  if (text.includes('\0')) throw new Error(`${source} holds NUL bytes, as UTF-16 does. Save it as UTF-8 without them.`);
  return text.replace(/\r\n?/g, '\n').trimEnd();
}

function decode(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
