import { splitSections } from '../chunk';
import { splitText } from '../split-text';
import { readFrontMatter } from './front-matter';
import { decode, type FileContent, tidy, type Warn } from './reader';

export function readPlainText(bytes: Buffer, warn: Warn): FileContent {
  const { body, title, tags } = readFrontMatter(tidy(decode(bytes)), warn);
  return { title, tags, passages: splitText(body).map((content) => ({ content })) };
}

export function readMarkdown(bytes: Buffer, warn: Warn): FileContent {
  const { body, title, tags } = readFrontMatter(tidy(decode(bytes)), warn);
  // Editors paste images as base64, which would fill hundreds of chunks.
  const text = body.replace(/(data:image\/[\w.+-]{1,30};base64,)[\w+/=]+/g, '$1…');
  return { title, tags, passages: splitSections(text) };
}
