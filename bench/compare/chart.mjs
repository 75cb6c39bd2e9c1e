// Two bar charts side by side, on linear scales that start at zero.
import { fixed, NAMES } from './tables.mjs';

const [LABELS, PANEL, BAR, ROW, TOP] = [170, 300, 225, 32, 44];
const PANELS = { ms: 'Milliseconds a turn', kib: 'KiB stored a turn' };

const text = (x, y, words, more = '') => `<text x="${x}" y="${y}"${more && ` ${more}`}>${words}</text>`;

function panel(rows, field, left) {
  const most = Math.max(...rows.map(([, figures]) => figures[field]));
  const bars = rows.flatMap(([name, figures], row) => {
    const width = Math.max(1, Math.round((BAR * figures[field]) / most));
    const top = TOP + row * ROW;
    return [
      `<rect x="${left}" y="${top}" width="${width}" height="22" fill="${name === 'perdure' ? '#1f6feb' : '#9aa4af'}"/>`,
      text(left + width + 6, top + 16, fixed(figures[field])),
    ];
  });
  return [text(left, TOP - 16, PANELS[field], 'font-weight="bold"'), ...bars];
}

export function chart({ turn }) {
  const rows = Object.entries(turn);
  const [width, height] = [LABELS + 2 * PANEL, TOP + rows.length * ROW + 32];
  const caption = '100 turns with a 2 KiB result each, on a scripted model that answers at once. Less is better.';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2328">`,
    '<title>Time and storage of a turn</title>',
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...rows.map(([name], row) => text(LABELS - 10, TOP + row * ROW + 16, NAMES[name], 'text-anchor="end"')),
    ...Object.keys(PANELS).flatMap((field, place) => panel(rows, field, LABELS + place * PANEL)),
    text(LABELS, height - 14, caption, 'font-size="12" fill="#59636e"'),
    '</svg>\n',
  ].join('\n');
}
