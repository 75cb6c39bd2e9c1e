import { splitSections } from '../chunk';
import { type Archive, damaged, openArchive } from './archive';
import { find, findAll, isOn, readMainPart, readXml, relatedTo, type XmlNode } from './office-xml';
import { type FileContent, needPeers, oneLine, refuseLongText, tidy, type Warn } from './reader';
import { type Grid, refuseManyCells, toMarkdownTable } from './table';
import { type CellReader, cellReader, richText } from './xlsx-cells';

const MAX_XML_BYTES = 128 * 2 ** 20;

/** Reads each visible sheet of a workbook as a table under the sheet's name. */
export async function readXlsx(bytes: Buffer, warn: Warn): Promise<FileContent> {
  needPeers('Indexing Excel files', ['htmlparser2', 'numfmt', 'yauzl']);
  const archive = await openArchive(bytes, MAX_XML_BYTES);
  const [workbook, parts] = await readMainPart(archive, 'workbook');
  async function readPart(wanted: string, consume?: (node: XmlNode) => boolean): Promise<XmlNode | undefined> {
    const part = parts.find(({ type }) => type === wanted)?.part;
    return part === undefined ? undefined : readXml(archive, part, consume);
  }
  const strings: string[] = [];
  await readPart('sharedStrings', (node) => node.name === 'si' && strings.push(richText(node)) > 0);
  const from1904 = isOn(find(workbook, 'workbookPr')?.attributes.date1904);
  const isUncalculated = isOn(find(workbook, 'calcPr')?.attributes.fullCalcOnLoad);
  const readCell = cellReader({ strings, styles: await readPart('styles'), from1904, isUncalculated }, warn);

  const sections: string[] = [];
  let chars = 0;
  for (const sheet of findAll(workbook, 'sheet')) {
    const { name = '', state = 'visible' } = sheet.attributes;
    const related = relatedTo(sheet, parts);
    if (!related) throw damaged(`the sheet ${name} is missing`);
    if (state !== 'visible') warn(`Its hidden sheet "${name}" was left out. To index it, unhide it.`);
    if (state !== 'visible' || related.type !== 'worksheet') continue;
    const table = toMarkdownTable(await readSheet(archive, related.part, readCell));
    chars += table.length;
    refuseLongText(chars);
    if (table) sections.push(`# ${oneLine(name)}\n\n${table}`);
  }
  return { passages: splitSections(tidy(sections.join('\n\n'))) };
}

async function readSheet(archive: Archive, part: string, readCell: CellReader): Promise<Grid> {
  const grid: Grid = [];
  const sheet = await readXml(archive, part, ({ name, attributes, children }) => {
    if (name !== 'row') return false;
    const row: Grid[number] = [];
    let column = -1;
    for (const cell of children.filter((child) => child.name === 'c')) {
      column = locate(cell.attributes.r)?.column ?? column + 1;
      const text = readCell(cell);
      if (text) row[column] = text;
    }
    grid[locate(`A${attributes.r}`)?.row ?? grid.length] = row;
    return true;
  });
  let filled = 0;
  // A merged cell holds for each of its rows and columns.
  for (const { attributes } of findAll(sheet, 'mergeCell')) {
    const [first, last] = (attributes.ref ?? '').split(':').map(locate);
    if (!first || !last || last.column < first.column) continue;
    const rows = grid.slice(first.row, last.row + 1);
    filled += rows.length * (last.column - first.column + 1);
    refuseManyCells(filled);
    for (const row of rows.filter(({ length }) => length)) {
      row[first.column] = rows[0]?.[first.column];
      for (let column = first.column + 1; column <= last.column; column++) row[column] = null;
    }
  }
  return grid;
}

/** A reference such as `B7`, counted from zero. */
function locate(reference = ''): { row: number; column: number } | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})([1-9]\d{0,6})$/.exec(reference) ?? [];
  if (!letters) return undefined;
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(digits) - 1, column: column - 1 };
}
