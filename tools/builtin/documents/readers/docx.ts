import { messageOf } from '../../../../contracts/rules/text';
import { splitSections } from '../chunk';
import { type Archive, damaged, openArchive } from './archive';
import { type Labeller, labeller } from './docx-numbering';
import { htmlToMarkdown } from './html';
import { parseXml, readXml, relationshipsOf, type XmlNode } from './office-xml';
import { decode, type FileContent, MAX_TEXT_BYTES, needPeers, tidy, type Warn } from './reader';

/** With the earlier properties that a tracked change keeps inside them. */
const PARAGRAPH_PROPERTIES =
  /<w:pPr>((?:(?!<\/?w:pPr>).)*)(?:<w:pPr>(?:(?!<\/?w:pPr>).)*<\/w:pPr>\s*<\/w:pPrChange>\s*)?<\/w:pPr>/gs;
const HIDDEN_RUN =
  /<w:r(?: [^<>]*)?>\s*<w:rPr>(?:\s*<w:\w+(?: [^<>]*)?\/>)*?\s*<w:vanish(?: w:val="(?:1|true|on)")? ?\/>(?:(?!<\/?w:r[ >]|<w:fldChar).)*<\/w:r>/gs;
const EMPTY_NUMBERING = '<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"/>';

/** Reads a Word document by way of HTML, as it would be with its tracked changes accepted. */
export async function readDocx(bytes: Buffer, warn: Warn): Promise<FileContent> {
  needPeers('Indexing Word files', ['mammoth', 'html-to-text', 'htmlparser2', 'yauzl']);
  const mammoth = require('mammoth') as typeof import('mammoth');
  // Given bytes, Mammoth would unpack them itself, with no limit.
  const input = { file: await toMammothFile(await openArchive(bytes, MAX_TEXT_BYTES)) } as never;
  const { value, messages } = await mammoth
    .convertToHtml(input, {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      includeEmbeddedStyleMap: false,
      // Of an image, only the alternative text is kept.
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    })
    .catch((error: unknown) => {
      throw messageOf(error).startsWith('It ') ? error : damaged(error);
    });
  if (messages.some(({ message }) => message.includes('oMath')))
    warn('Its equations were left out. To search them, write them as text.');
  return { passages: splitSections(tidy(htmlToMarkdown(value).text)) };
}

/** The archive as Mammoth reads one, with what it would drop or misread written in forms that it knows. */
async function toMammothFile(archive: Archive): Promise<object> {
  const main = (await relationshipsOf(archive, '')).find(({ type }) => type === 'officeDocument')?.part;
  if (!main) throw damaged('it holds no document');
  const related = await relationshipsOf(archive, main);
  const partOf = (wanted: string): string => related.find(({ type }) => type === wanted)?.part ?? `word/${wanted}.xml`;
  const readPart = async (type: string): Promise<XmlNode | undefined> =>
    archive.has(partOf(type)) ? readXml(archive, partOf(type)) : undefined;
  const label = labeller(await readPart('numbering'), await readPart('styles'));
  return {
    exists: archive.has,
    async read(part: string): Promise<string> {
      // Mammoth would start each list at 1, and leave the numbers off headings.
      if (part === partOf('numbering')) return EMPTY_NUMBERING;
      const xml = decode((await archive.read(part)) ?? Buffer.alloc(0))
        .replace(/<\/?w:fldSimple\b[^<>]*>/g, '')
        .replace(/<w:dstrike(?: w:val="(?:1|true|on)")? ?\/>/g, '<w:strike/>')
        .replace(HIDDEN_RUN, '');
      return [main, partOf('footnotes'), partOf('endnotes')].includes(part) ? withLabels(xml, label) : xml;
    },
  };
}

function withLabels(xml: string, label: Labeller): string {
  // A text box is stored twice, and Mammoth reads its fallback.
  const once = xml.replace(/<mc:Choice\b(?:(?!<\/?mc:Choice\b).)*<\/mc:Choice>/gs, '');
  return once.replace(PARAGRAPH_PROPERTIES, (whole, current: string) => {
    const isDeleted = /<w:(?:del|moveFrom) /.test(current);
    const found = isDeleted ? undefined : label(parseXml(current.replace(/<w:pPrChange\b.*/s, ''), 'a paragraph'));
    if (!found?.label) return whole;
    const text = `${'\u00a0\u00a0'.repeat(found.depth)}${found.label} `
      .replaceAll('&', '&amp;')
      .replaceAll('<', '&lt;');
    return `${whole}<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
  });
}
