import fc from 'fast-check';
import { splitSections } from '../../tools/builtin/documents/chunk';
import { splitText } from '../../tools/builtin/documents/split-text';

test('chunks are bounded, well formed and lose nothing but white space', () => {
  const piece = fc.constantFrom('word ', 'End. ', '\n', '\n\n', '\n# H\n', '\n```\n', '\n===\n', '😀'.repeat(801), 'x');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: 'max' }), (drawn) => {
      // Headings over nothing give no chunk, so the text ends in some.
      const pieces = [...drawn, '\n\nend'];
      const chunks = splitSections(pieces.join('')).map(({ content }) => content);
      expect(chunks.join('').replace(/\s/g, '')).toBe(pieces.join('').replace(/\s/g, ''));
      expect(chunks.filter((chunk) => !chunk || chunk.length > 1500 || !chunk.isWellFormed())).toEqual([]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a cut falls between paragraphs, or else between sentences', () => {
  const paragraph = 'Seven words make up this short sentence. '.repeat(25).trim();
  expect(splitText(`${paragraph}\n\n${paragraph}`)).toEqual([paragraph, paragraph]);
  expect(splitText(`${paragraph} ${paragraph}`).map((chunk) => chunk.slice(-9))).toEqual(['sentence.', 'sentence.']);
});

test('each chunk knows the headings above it', () => {
  const passages = splitSections('intro\n\nTop\n===\n\n## C# ##\none\n~~~\n# code\n~~~\n## Next\ntwo\n# Other\nthree');
  expect(passages.map(({ heading }) => heading)).toEqual([undefined, 'Top > C#', 'Top > Next', 'Other']);
});
