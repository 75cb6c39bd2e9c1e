import { find, findAll, type XmlNode } from './office-xml';

/** Gives the label of the next paragraph with these properties, such as `2.1` or `(a)`, and its depth in the list. */
export type Labeller = (properties: XmlNode) => { label: string; depth: number } | undefined;

const MAX_DEPTH = 8;
const MAX_STYLE_ANCESTORS = 20;
const ROMAN_DIGITS = ['', 'a', 'aa', 'aaa', 'ab', 'b', 'ba', 'baa', 'baaa', 'ac'];

const settingOf = (node: XmlNode | undefined, name: string): string | undefined =>
  find(node, name)?.attributes['w:val'];
const byId = (nodes: XmlNode[], id: string): Map<string | undefined, XmlNode> =>
  new Map(nodes.map((node) => [node.attributes[id], node]));

/** Word stores no numbers for its lists and clauses. It counts the paragraphs as it shows them, and so does this. */
export function labeller(numbering: XmlNode | undefined, styleSheet: XmlNode | undefined): Labeller {
  const styles = byId(findAll(styleSheet, 'style'), 'w:styleId');
  const lists = byId(findAll(numbering, 'num'), 'w:numId');
  const definitions = byId(findAll(numbering, 'abstractNum'), 'w:abstractNumId');
  // Lists that share a definition count on from one another, unless one states its own start.
  const counters = new Map<XmlNode, number[]>();
  const restarted = new Set<XmlNode>();

  function inherited(properties: XmlNode, name: string): string | undefined {
    let node: XmlNode | undefined = properties;
    for (let i = 0; node && i < MAX_STYLE_ANCESTORS; i++) {
      const value = settingOf(node, name);
      if (value !== undefined) return value;
      node = styles.get(settingOf(node, i ? 'basedOn' : 'pStyle'));
    }
    return undefined;
  }

  const definitionOf = (list: XmlNode | undefined): XmlNode | undefined =>
    definitions.get(settingOf(list, 'abstractNumId'));
  const atDepth = (node: XmlNode | undefined, name: string, depth: number): XmlNode | undefined =>
    node?.children.find((child) => child.name === name && Number(child.attributes['w:ilvl']) === depth);

  return (properties) => {
    const list = lists.get(inherited(properties, 'numId'));
    const link = settingOf(definitionOf(list), 'numStyleLink');
    const definition = definitionOf(link ? lists.get(settingOf(styles.get(link), 'numId')) : list);
    const depth = Number(inherited(properties, 'ilvl') ?? 0);
    const levelAt = (at: number): XmlNode | undefined =>
      find(atDepth(list, 'lvlOverride', at), 'lvl') ?? atDepth(definition, 'lvl', at);
    const level = levelAt(depth);
    if (!definition || !level || depth > MAX_DEPTH) return undefined;
    if (settingOf(level, 'numFmt') === 'bullet') return { label: '*', depth };

    const startAt = (at: number): number =>
      Number(settingOf(atDepth(list, 'lvlOverride', at), 'startOverride') ?? settingOf(levelAt(at), 'start') ?? 1);
    const before = counters.get(definition) ?? [];
    const override = atDepth(list, 'lvlOverride', depth);
    const restarts = !!override && !!find(override, 'startOverride') && !restarted.has(override);
    if (override) restarted.add(override);
    const counts = Array.from({ length: depth }, (_, at) => before[at] ?? startAt(at));
    counts.push(restarts || before[depth] === undefined ? startAt(depth) : before[depth] + 1);
    counters.set(definition, counts);
    const label = (settingOf(level, 'lvlText') ?? '').slice(0, 100).replace(/%([1-9])/g, (_, place: string) => {
      const at = Number(place) - 1;
      return spell(counts[at] ?? startAt(at), find(level, 'isLgl') ? 'decimal' : settingOf(levelAt(at), 'numFmt'));
    });
    return { label, depth };
  };
}

function spell(count: number, format = 'decimal'): string {
  if (format === 'none') return '';
  if (format === 'decimalZero') return String(count).padStart(2, '0');
  if (!/Letter|Roman/.test(format) || !(count > 0 && count < 1000)) return String(count);
  const text = format.endsWith('Roman')
    ? toRoman(count)
    : String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));
  return format.startsWith('upper') ? text.toUpperCase() : text;
}

/** Each place spells its digit alike, with its own letters for one, five and ten. */
function toRoman(count: number): string {
  const digits = [...String(count).padStart(3, '0')].map((digit) => ROMAN_DIGITS[Number(digit)] ?? '');
  return ['cdm', 'xlc', 'ivx']
    .map((letters, place) => digits[place]?.replace(/./g, (letter) => letters.charAt('abc'.indexOf(letter))))
    .join('');
}
