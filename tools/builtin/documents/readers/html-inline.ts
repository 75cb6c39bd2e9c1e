import type { DomNode } from 'html-to-text';
import { subscript, superscript } from './marks';

const operand = (text: string): string => (/^[\p{L}\d.]*$/u.test(text) ? text : `(${text})`);

/** How MathML's elements read on one line, given the texts of their children. */
const FORMULAS = new Map<string, (parts: string[]) => string>([
  ['msup', ([base = '', power = '']) => base + superscript(power)],
  ['msub', ([base = '', index = '']) => base + subscript(index)],
  ['msubsup', ([base = '', index = '', power = '']) => base + subscript(index) + superscript(power)],
  ['mfrac', ([above = '', below = '']) => `(${operand(above)}/${operand(below)})`],
  ['msqrt', (parts) => `√${operand(parts.join(''))}`],
  ['mroot', ([base = '', degree = '']) => `${operand(base)}^(1/${degree})`],
  ['annotation', () => ''],
  ['annotation-xml', () => ''],
]);

/** The text inside an element, with the powers, indexes and formulas in it marked. */
export function inlineText({ name = '', data, type, children = [] }: DomNode): string {
  if (type === 'text') return data ?? '';
  const formula = FORMULAS.get(name);
  if (formula) return formula(children.filter(({ type }) => type === 'tag').map((child) => inlineText(child).trim()));
  return children
    .map((child) => (child.name === 'sup' ? raised(child) : child.name === 'sub' ? lowered(child) : inlineText(child)))
    .join('');
}

/** The number of a footnote gets brackets, so that it does not read as a power. */
export function raised(node: DomNode): string {
  const text = inlineText(node);
  const isNote = [node.parent, ...node.children].some((near) => near?.attribs?.href?.startsWith('#'));
  return superscript(isNote && /^\d+$/.test(text) ? `[${text}]` : text);
}

export const lowered = (node: DomNode): string => subscript(inlineText(node));
