import { numberFormat } from './number-format';
import { find, findAll, isOn, type XmlNode } from './office-xml';
import { type Grid, toMarkdownTable } from './table';

const MAX_POINTS = 2 ** 16;

/** A chart's data, with a row for each series. Series that have other categories, as in a scatter chart, get another table. */
export function readChartData(chart: XmlNode): string {
  const from1904 = isOn(find(chart, 'date1904')?.attributes.val);
  /** The first place is left for the name of the series. */
  function points(series: XmlNode, ...names: string[]): Grid[number] {
    const [data] = findAll(series, ...names);
    const show = numberFormat(find(data, 'formatCode')?.text, from1904);
    const values: Grid[number] = [];
    for (const point of findAll(data, 'pt')) {
      const text = find(point, 'v')?.text;
      values[(Number(point.attributes.idx) + 1) % MAX_POINTS] ??=
        show && text && Number.isFinite(Number(text)) ? show(Number(text)) : text;
    }
    return values;
  }
  const tables = new Map<string, Grid>();
  for (const series of findAll(chart, 'ser')) {
    const categories = points(series, 'cat', 'xVal');
    const key = JSON.stringify(Object.entries(categories));
    const table = tables.get(key) ?? [categories];
    table.push(Object.assign(points(series, 'val', 'yVal'), [find(find(series, 'tx'), 'v')?.text]));
    tables.set(key, table);
  }
  return [...tables.values()].map(toMarkdownTable).join('\n\n');
}
