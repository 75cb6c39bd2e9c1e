import { type Passage, splitSections } from '../chunk';
import { MAX_CHARS, splitText } from '../split-text';
import { damaged, openArchive } from './archive';
import { deleted, subscript, superscript } from './marks';
import { find, findAll, isOn, readMainPart, readXml, relatedTo, relationshipsOf, type XmlNode } from './office-xml';
import { readChartData } from './pptx-chart';
import { shapesInOrder } from './pptx-order';
import { type FileContent, MAX_TEXT_BYTES, needPeers, oneLine, tidy, type Warn } from './reader';
import { type Grid, toMarkdownTable } from './table';

/** The placeholders that repeat on each slide. */
const FURNITURE = ['sldNum', 'dt', 'ftr', 'hdr'];

/** Reads each visible slide as a page: its title, text, tables, diagrams, the data of its charts, and its speaker's notes. */
export async function readPptx(bytes: Buffer, warn: Warn): Promise<FileContent> {
  needPeers('Indexing PowerPoint files', ['htmlparser2', 'numfmt', 'yauzl']);
  const archive = await openArchive(bytes, 2 * MAX_TEXT_BYTES);
  const [presentation, parts] = await readMainPart(archive, 'presentation');
  const passages: Passage[] = [];
  // A slide with only a title joins the next one, as a heading with no text does.
  let titles = '';
  let titlesPage = 1;
  const seen = new Set<string>();
  for (const [i, entry] of findAll(find(presentation, 'sldIdLst'), 'sldId').entries()) {
    const part = relatedTo(entry, parts)?.part;
    if (!part || seen.has(part)) throw damaged(`slide ${i + 1} is missing`);
    seen.add(part);
    const slide = await readXml(archive, part);
    if (!isOn(find(slide, 'sld')?.attributes.show ?? '1')) {
      warn(`Its hidden slide ${i + 1} was left out. To index it, unhide it.`);
      continue;
    }
    if (find(slide, 'oMath')) warn('Its equations were left out. To search them, write them as text.');
    const blocks = readShapes(slide);
    for (const { type, part: related } of await relationshipsOf(archive, part)) {
      if (type === 'chart') blocks.push(readChart(await readXml(archive, related)));
      if (type === 'diagramData') blocks.push(readText(await readXml(archive, related)));
      if (type !== 'notesSlide') continue;
      const notes = readShapes(await readXml(archive, related)).join('\n');
      if (notes.trim()) blocks.push(`Notes: ${notes.trim()}`);
    }
    const text = tidy([titles, ...blocks].filter(Boolean).join('\n\n'));
    const found = splitSections(text);
    if (!titles) titlesPage = i + 1;
    titles = found.length ? '' : text;
    for (const passage of found) passages.push({ ...passage, page: i + 1 });
  }
  const last = passages.at(-1);
  if (last && titles && last.content.length + titles.length + 2 <= MAX_CHARS) last.content += `\n\n${titles}`;
  else for (const content of splitText(titles)) passages.push({ content, page: titlesPage });
  return { passages };
}

/** The title first, wherever it lies in the stack of shapes. */
function readShapes(slide: XmlNode): string[] {
  const blocks: string[] = [];
  for (const shape of shapesInOrder(slide)) {
    const role = find(shape, 'ph')?.attributes.type ?? '';
    if (shape.name === 'tbl') blocks.push(readTable(shape));
    else if (shape.name === 'pic') blocks.push(find(shape, 'cNvPr')?.attributes.descr ?? '');
    else if (role === 'title' || role === 'ctrTitle') blocks.unshift(oneLine(readText(shape)).replace(/^(?=.)/, '# '));
    // A line such as "# of seats" must not pass for a heading.
    else if (!FURNITURE.includes(role)) blocks.push(readText(shape).replace(/^(?=#+ )/gm, '\\'));
  }
  return blocks;
}

function readText(node: XmlNode | undefined): string {
  const lines = findAll(node, 'p').map((paragraph) =>
    findAll(paragraph, 'r', 'fld', 'br', 'oMath').map(readRun).join(''),
  );
  return lines.filter((line) => line.trim()).join('\n');
}

function readRun(run: XmlNode): string {
  if (run.name === 'br') return '\n';
  if (run.name === 'oMath') return '';
  const text = find(run, 't')?.text ?? '';
  const { baseline = '0', strike = 'noStrike' } = find(run, 'rPr')?.attributes ?? {};
  const rise = Number.parseFloat(baseline);
  if (rise) return rise > 0 ? superscript(text) : subscript(text);
  return strike === 'noStrike' ? text : deleted(text);
}

function readTable(table: XmlNode): string {
  const grid: Grid = [];
  function readCell(cell: XmlNode, column: number): Grid[number][number] {
    if (isOn(cell.attributes.hMerge)) return null;
    return isOn(cell.attributes.vMerge) ? grid.at(-1)?.[column] : readText(cell);
  }
  for (const row of findAll(table, 'tr')) grid.push(findAll(row, 'tc').map(readCell));
  return toMarkdownTable(grid);
}

const readChart = (chart: XmlNode): string => `${readText(find(chart, 'title'))}\n\n${readChartData(chart)}`.trim();
