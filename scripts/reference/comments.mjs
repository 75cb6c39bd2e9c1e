import ts from 'typescript';

/** The doc comment before a node. That of a union's member stands before its `|`, where TypeScript does not look. */
export function commentOf(node) {
  const siblings = ts.isUnionTypeNode(node.parent) ? node.parent.types : [];
  const from = siblings.length ? (siblings[siblings.indexOf(node) - 1]?.end ?? node.parent.pos) : node.pos;
  const before = node.getSourceFile().text.slice(from, node.getStart());
  const text = [...before.matchAll(/\/\*\*([\s\S]*?)\*\//g)].at(-1)?.[1] ?? '';
  return text.replace(/^ *\* ?/gm, '').trim();
}

export const isInternal = (node) => commentOf(node).startsWith('Internal');
