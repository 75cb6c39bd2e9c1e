import { strToU8, zipSync } from 'fflate';

const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

export const zip = (parts: Record<string, string>) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)]))));

/** Each is `[type, target]`, and its id is its place. */
export const relationships = (...all: string[][]) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${all
    .map(([type, target], i) => `<Relationship Id="r${i}" Type="${TYPES}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';

export const docx = (body: string, { numbering = '', styles = '' } = {}) =>
  zip({
    '_rels/.rels': relationships(['officeDocument', 'word/document.xml']),
    'word/document.xml': `<w:document ${WORD}><w:body>${body}</w:body></w:document>`,
    'word/numbering.xml': `<w:numbering ${WORD}>${numbering}</w:numbering>`,
    'word/styles.xml': `<w:styles ${WORD}>${styles}</w:styles>`,
  });

/** The sheet "Prices" has `rows` and `after`. A hidden one follows. */
export const xlsx = (rows: string, { after = '', strings = '', styles = '', settings = '' } = {}) =>
  zip({
    '_rels/.rels': relationships(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<x:workbook>${settings}<x:sheets><x:sheet name="Prices" r:id="r0"/><x:sheet name="Old" state="hidden" r:id="r0"/></x:sheets></x:workbook>`,
    'xl/_rels/workbook.xml.rels': relationships(
      ['worksheet', '/xl/worksheets/a.xml'],
      ['sharedStrings', 'sharedStrings.xml'],
      ['styles', 'styles.xml'],
    ),
    'xl/worksheets/a.xml': `<worksheet><sheetData>${rows}</sheetData>${after}</worksheet>`,
    'xl/sharedStrings.xml': `<sst>${strings}</sst>`,
    'xl/styles.xml': `<styleSheet>${styles}</styleSheet>`,
  });

/** The parts are numbered backwards, as after slides were moved. */
export function pptx(slides: string[], more = {}) {
  const names = slides.map((_, i) => `slides/slide${slides.length - i}.xml`);
  return zip({
    '_rels/.rels': relationships(['officeDocument', 'ppt/presentation.xml']),
    'ppt/presentation.xml': `<p:presentation><p:sldIdLst>${slides.map((_, i) => `<p:sldId id="${256 + i}" r:id="r${i}"/>`).join('')}</p:sldIdLst></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relationships(...names.map((name) => ['slide', name])),
    ...Object.fromEntries(slides.map((shapes, i) => [`ppt/${names[i]}`, `<p:sld>${shapes}</p:sld>`])),
    ...more,
  });
}

type Rows = string[][];
const each = (rows: Rows, row: string, cell: (text: string) => string) =>
  rows.map((cells) => `<${row}>${cells.map(cell).join('')}</${row}>`).join('');

export const wordTable = (rows: Rows) =>
  `<w:tbl>${each(rows, 'w:tr', (text) => `<w:tc><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:tc>`)}</w:tbl>`;
export const sheetRows = (rows: Rows) => each(rows, 'row', (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`);
export const slideTable = (rows: Rows) =>
  `<a:tbl>${each(rows, 'a:tr', (text) => `<a:tc><a:p><a:r><a:t>${text}</a:t></a:r></a:p></a:tc>`)}</a:tbl>`;
