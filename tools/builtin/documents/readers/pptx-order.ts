import { find, findAll, type XmlNode } from './office-xml';

interface PlacedShape {
  shape: XmlNode;
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Ordering takes time that grows faster than the count. Only a drawing has more. */
const MAX_SHAPES = 100;

/** The shapes of a slide as they are stored, except that each follows those straight above it and to its left. */
export function shapesInOrder(parent: XmlNode): XmlNode[] {
  const left = findAll(parent, 'sp', 'pic', 'grpSp', 'graphicFrame', 'tbl').map(place);
  const ordered = left.length > MAX_SHAPES ? left.splice(0) : [];
  while (left.length) {
    const next = left.findIndex((shape) => !left.some((other) => precedes(other, shape)));
    ordered.push(...left.splice(Math.max(next, 0), 1));
  }
  return ordered.flatMap(({ shape }) =>
    ['grpSp', 'graphicFrame'].includes(shape.name) ? shapesInOrder(shape) : shape,
  );
}

/** A placeholder takes its place from the layout. Its edges are then NaN, so it keeps its turn. */
function place(shape: XmlNode): PlacedShape {
  const frame = find(shape, 'xfrm');
  const { x, y } = find(frame, 'off')?.attributes ?? {};
  const { cx, cy } = find(frame, 'ext')?.attributes ?? {};
  return { shape, left: Number(x), right: Number(x) + Number(cx), top: Number(y), bottom: Number(y) + Number(cy) };
}

function precedes(a: PlacedShape, b: PlacedShape): boolean {
  const isAbove = a.bottom <= (b.top + b.bottom) / 2 && a.top < b.top && a.left < b.right && b.left < a.right;
  const isLeft = a.right <= b.left && a.left < b.left && a.top < b.bottom && b.top < a.bottom;
  return isAbove || isLeft;
}
