const HELVETICA = '/Subtype /Type1 /BaseFont /Helvetica';

/** A PDF with a page for each list of lines, or of painting operators and annotations. */
export function pdf(pages: (string[] | { stream: string; annotations?: string[] })[], trailer = '', face = HELVETICA) {
  const font = `<< /Font << /F << /Type /Font ${face} >> >> >>`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, i) => `${3 + 2 * i} 0 R`).join(' ')}] >>`,
    ...pages.flatMap((page, i) => {
      const { stream, annotations = [] } = Array.isArray(page)
        ? { stream: `BT /F 12 Tf 14 TL 50 700 Td ${page.map((line) => `(${line}) '`).join(' ')} ET` }
        : page;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources ${font} /Contents ${4 + 2 * i} 0 R /Annots [${annotations.join(' ')}] >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [i, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${i + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
}
