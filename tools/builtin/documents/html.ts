import type { FormatCallback, SelectorDefinition } from 'html-to-text';
import { loadPeer } from '../../../contracts/load-peer';

const as = (format: string, selectors: string, options?: object): SelectorDefinition[] =>
  selectors.split(' ').map((selector) => ({ selector, format, options }));

const SELECTORS = [
  ...as('skip', 'script style template svg nav'),
  ...as('marked', 'h1 h2 h3 h4 h5 h6 pre'),
  ...as('title', 'title'),
  ...as('alt', 'img'),
  ...as('inline', 'a'),
  // Left inline, the text of these would run into that of their neighbours.
  ...as('block', 'table caption tr dl dt dd figure figcaption details summary address fieldset legend option button', {
    leadingLineBreaks: 1,
    trailingLineBreaks: 1,
  }),
  ...as('inlineSurround', 'td th', { suffix: ' | ' }),
];

/** A page's title, and its text with headings and code marked as in Markdown. */
export function readHtml(html: string): { title?: string; text: string } {
  const { convert } = loadPeer<typeof import('html-to-text')>('html-to-text', 'Indexing HTML');
  let title: string | undefined;
  const formatters: Record<string, FormatCallback> = {
    title({ children }) {
      title ??= children[0]?.data?.replace(/\s+/g, ' ').trim();
    },
    alt: ({ attribs }, _, builder) => builder.addInline(attribs?.alt ? ` ${attribs.alt} ` : ''),
    marked({ name = '', children }, walk, builder) {
      const mark = (text: string): string =>
        name === 'pre' ? `\`\`\`\n${text}\n\`\`\`` : `${'#'.repeat(Number(name[1]))} ${text.replaceAll('\n', ' ')}`;
      builder.openBlock({ isPre: name === 'pre', leadingLineBreaks: 2 });
      walk(children, builder);
      builder.closeBlock({ trailingLineBreaks: 2, blockTransform: (text) => text.trim() && mark(text.trim()) });
    },
  };
  try {
    const text = convert(html, {
      wordwrap: false,
      baseElements: { selectors: [] },
      // Its default cuts a long page short.
      limits: { maxInputLength: html.length },
      selectors: SELECTORS,
      formatters,
    });
    return { title, text };
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
    throw new Error('Its elements nest over about 1,000 deep. Close its tags, or save it as text.');
  }
}
