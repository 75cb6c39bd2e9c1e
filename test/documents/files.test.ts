import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { collection, reasons } from './support';

const SAVED_AS = {
  bom: (text) => `\ufeff${text}`,
  crlf: (text) => text.replaceAll('\n', '\r\n'),
  cr: (text) => text.replaceAll('\n', '\r'),
  utf16le: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  utf16be: (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  nfd: (text) => text.normalize('NFD'),
};

test.each([
  ['api/rate-limits.md', 'Zürich'],
  ['billing/refunds.html', 'Müller'],
  ['support.txt', 'résumé'],
])('%s reads the same however it was saved', async (path, word) => {
  const text = readFileSync(join(__dirname, 'samples', path), 'utf8');
  const extension = path.split('.')[1];
  const variants = Object.entries(SAVED_AS).map(([name, save]) => [`${name}.${extension.toUpperCase()}`, save(text)]);
  const docs = collection({ [`clean.${extension}`]: text, ...Object.fromEntries(variants) });
  expect((await docs.update()).skipped).toEqual([]);
  const { results } = await docs.search({ query: word, top_k: 20 });
  const read = results.map(({ content, metadata }) => ({ content, metadata }));
  expect(read[0].content).toContain(word);
  expect(read).toEqual(Array(variants.length + 1).fill(read[0]));
});

test('a file that is not UTF-8 is skipped, and what it held before stays', async () => {
  const docs = collection({ 'stray.md': 'Größe' });
  await docs.update();
  const files = {
    'stray.md': Buffer.concat([Buffer.from('Maße'), Buffer.from([0x92])]),
    'latin.txt': Buffer.from('A café.', 'latin1'),
    'undeclared.html': Buffer.from('<p>A café.', 'latin1'),
    'talks-of-html.md': Buffer.from('<meta charset="windows-1252"> café', 'latin1'),
    'wide-bare.txt': Buffer.from('otter', 'utf16le'),
  };
  docs.write(files);
  const advice = expect.stringContaining('Save it as UTF-8');
  expect(reasons(await docs.update())).toEqual(Object.fromEntries(Object.keys(files).map((path) => [path, advice])));
  expect(await docs.sources('Größe')).toEqual(['stray.md']);
});

test('HTML gives its words, without markup, scripts or navigation', async () => {
  const docs = collection({
    'a.htm': `<title>T &amp; C</title><style>p{}</style><nav>Menu</nav><h2>Otter <i>care</i></h2><script>x()</script>
      <dl><dt>Food<dd>Fish</dl><table><tr><td>a<td>b</table><pre># kept</pre><a href="/x">Link</a><img alt="Den">`,
  });
  await docs.update();
  expect((await docs.search('otter')).results).toMatchObject([
    {
      content: '## Otter care\n\nFood\nFish\na | b |\n\n```\n# kept\n```\n\nLink Den',
      metadata: { title: 'T & C', heading: 'Otter care' },
    },
  ]);
});

test('what cannot be indexed is listed with its cause, and the rest goes in', async () => {
  const docs = collection({
    'good/it\'s "odd" 100% #1.md': 'otter \u001b[2J',
    'empty.md': '',
    'blank.html': '<p> </p>',
    'picture.txt': Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'),
    'huge.txt': '',
    'deep.html': '<div>'.repeat(20_000),
    'sheet.xls': 'x',
    '~$open.docx': 'x',
    '.git/config.md': 'otter',
    'node_modules/x/readme.md': 'otter',
  });
  truncateSync(docs.at('huge.txt'), 33 * 2 ** 20);
  writeFileSync(join(docs.root, 'secret.md'), 'otter');
  symlinkSync('../secret.md', docs.at('outside.md'));
  symlinkSync('..', docs.at('good/up'));
  symlinkSync('self.md', docs.at('self.md'));
  symlinkSync('nowhere.md', docs.at('broken.md'));
  symlinkSync('good/it\'s "odd" 100% #1.md', docs.at('alias.md'));
  execFileSync('mkfifo', [docs.at('pipe.txt')]);
  const because = expect.stringContaining;
  expect(reasons(await docs.update())).toEqual({
    '.git': because('hidden'),
    'blank.html': because('no text'),
    'broken.md': because('broken link'),
    'deep.html': because('nest'),
    'empty.md': because('no text'),
    'good/up': because('loop'),
    'huge.txt': because('over the limit of 32 MiB'),
    node_modules: because('packages'),
    'outside.md': because('out of the folder'),
    'picture.txt': because('binary'),
    'pipe.txt': because('pipe'),
    'self.md': because('loop'),
    'sheet.xls': because('type'),
    '~$open.docx': because('lock file'),
  });
  const { results } = await docs.search('otter');
  expect(results.map(({ source, content }) => [source, content])).toEqual([
    ['alias.md', 'otter'],
    ['good/it\'s "odd" 100% #1.md', 'otter'],
  ]);
});
