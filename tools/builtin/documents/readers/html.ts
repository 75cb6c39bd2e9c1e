import type { DomNode, FormatCallback, SelectorDefinition } from 'html-to-text';
import { loadPeer } from '../../../../util/load-peer';
import { splitSections } from '../chunk';
import { readFrontMatter } from './front-matter';
import { inlineText, lowered, raised } from './html-inline';
import { readHtmlTable } from './html-table';
import { decode, type FileContent, tidy, type Warn } from './reader';

const as = (format: string, selectors: string, options?: object): SelectorDefinition[] =>
  selectors.split(' ').map((selector) => ({ selector, format, options }));

const struck = (names: string): string => names.replace(/\w+/g, '$&[style*="line-through"]');

/** Stands for a `#` of the page's own until it is known whether that begins a line, and would pass for a heading. */
const HASH = '\ufdd0';

const SELECTORS = [
  ...as('skip', 'script style template svg nav rp'),
  ...as('marked', 'h1 h2 h3 h4 h5 h6 pre'),
  ...as('title', 'title'),
  ...as('alt', 'img'),
  ...as('inline', 'a'),
  ...as('field', 'input'),
  ...as('selected', 'option[selected]'),
  ...as('formula', 'math'),
  ...as('inlineSurround', 'rt', { prefix: '(', suffix: ')' }),
  ...as('grid', 'table'),
  // Some editors export styles in place of elements.
  ...as('raised', 'sup span[style*="vertical-align:super"] span[style*="vertical-align:\\20super"]'),
  ...as('lowered', 'sub span[style*="vertical-align:sub"] span[style*="vertical-align:\\20sub"]'),
  ...as('edited', `del s strike ${struck('span a b i u em strong font small')}`, { prefix: 'deleted' }),
  ...as('editedBlock', struck('p div'), { prefix: 'deleted' }),
  ...as('edited', 'ins', { prefix: 'inserted' }),
  // Left inline, the text of these would run into that of their neighbours.
  ...as('block', 'caption tr dl dt dd figure figcaption details summary address fieldset legend option button', {
    leadingLineBreaks: 1,
    trailingLineBreaks: 1,
  }),
  ...as('inlineSurround', 'td th', { suffix: ' | ' }),
];

const edited: FormatCallback = (node, walk, builder, { prefix }) => {
  const text = inlineText(node);
  const hasText = text.trim();
  if (hasText) builder.addInline(`${/^\s/.test(text) ? ' ' : ''}[${prefix}: `);
  walk(node.children, builder);
  if (hasText) builder.addInline(/\s$/.test(text) ? '] ' : ']');
};

export function readHtml(bytes: Buffer, warn: Warn): FileContent {
  const { body, title, tags } = readFrontMatter(tidy(decode(bytes, { html: true })), warn);
  const page = htmlToMarkdown(body);
  return { title: title || page.title, tags, passages: splitSections(tidy(page.text)) };
}

/** A page's title, and its text with headings, tables and code marked as in Markdown. */
export function htmlToMarkdown(html: string): { title?: string; text: string } {
  const { convert } = loadPeer<typeof import('html-to-text')>('html-to-text', 'Indexing HTML');
  let title: string | undefined;
  const formatters: Record<string, FormatCallback> = {
    title({ children }) {
      title ??= children[0]?.data?.replace(/\s+/g, ' ').trim();
    },
    alt: ({ attribs }, _, builder) => builder.addInline(attribs?.alt ? ` ${attribs.alt} ` : ''),
    field({ attribs = {} }, _, builder) {
      const { type = 'text', value } = attribs;
      if (/^(?:checkbox|radio)$/i.test(type)) builder.addInline('checked' in attribs ? '[x] ' : '[ ] ');
      else if (value && !/^(?:hidden|password|submit|reset|button|image)$/i.test(type))
        builder.addInline(` [${value}] `);
    },
    selected(node, _, builder) {
      builder.openBlock({ leadingLineBreaks: 1 });
      builder.addInline(`${inlineText(node)} (selected)`);
      builder.closeBlock({ trailingLineBreaks: 1 });
    },
    formula: (node, _, builder) => builder.addInline(inlineText(node)),
    raised: (node, _, builder) => builder.addInline(raised(node)),
    lowered: (node, _, builder) => builder.addInline(lowered(node)),
    edited,
    editedBlock(node, walk, builder, options) {
      builder.openBlock({ leadingLineBreaks: 2 });
      edited(node, walk, builder, options);
      builder.closeBlock({ trailingLineBreaks: 2 });
    },
    grid(table, walk, builder) {
      function textOf({ children }: DomNode): string {
        let captured = '';
        builder.openBlock();
        walk(children, builder);
        builder.closeBlock({
          blockTransform(text) {
            captured = text;
            return '';
          },
        });
        return captured;
      }
      builder.openBlock({ leadingLineBreaks: 1 });
      const markdown = readHtmlTable(table, textOf);
      if (markdown === undefined) walk(table.children, builder);
      // A blank line ends a Markdown table.
      builder.closeBlock({ trailingLineBreaks: 2, blockTransform: (text) => markdown ?? text });
    },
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
      encodeCharacters: { '#': HASH },
    });
    return { title, text: text.replace(new RegExp(`^( *)${HASH}(?=${HASH}* )`, 'gm'), '$1\\#').replaceAll(HASH, '#') };
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
    throw new Error('Its elements nest over about 1,000 deep. Close its tags, or save it as text.');
  }
}
