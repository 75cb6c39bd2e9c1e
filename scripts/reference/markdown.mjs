export const oneLine = (text) => text.replace(/\s+/g, ' ').trim();

export const code = (text) => (text.includes('`') ? `\`\` ${oneLine(text)} \`\`` : `\`${oneLine(text)}\``);

/** Leaves out the columns that are empty, and gives nothing for no rows. */
export function table(header, rows) {
  if (!rows.length) return '';
  const isUsed = (_, column) => rows.some((row) => row[column]);
  const line = (cells) =>
    `| ${cells
      .filter(isUsed)
      .map((cell = '') => oneLine(cell).replaceAll('|', '\\|'))
      .join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}
