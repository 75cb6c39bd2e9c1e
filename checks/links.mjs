// Checks that each link in a Markdown file leads to a file and a heading, and that each page which the source names exists.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import MarkdownIt from 'markdown-it';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const tracked = (...patterns) =>
  execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', ...patterns], { encoding: 'utf8' })
    .split('\n')
    .filter(existsSync);
const parse = (page) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});

/** As GitHub makes them. */
function anchors(page) {
  const headings = parse(page).filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open');
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

const links = tracked('*.md', ':!test').flatMap((page) =>
  parse(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((target) => target && !/^\w+:/.test(target))
    .map((target) => ({ from: page, target: target.startsWith('#') ? page + target : join(dirname(page), target) })),
);
// After a slash, it is part of another project's address.
const mentions = tracked('*.ts', '*.mjs', '*.yml', '*.sh', 'Dockerfile', ':!test').flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?<![/\w])docs\/[\w/-]+\.md(?:#[\w-]+)?/g)].map(([target]) => ({
    from: file,
    target,
  })),
);

const known = new Map();
const dead = [...links, ...mentions].filter(({ target }) => {
  const [file, anchor] = target.split('#');
  if (!existsSync(file) || !anchor) return !existsSync(file);
  if (!known.has(file)) known.set(file, anchors(file));
  return !known.get(file).includes(anchor);
});
for (const { from, target } of dead) console.error(`${from}: there is no ${target}`);
console.log(`${links.length} links and ${mentions.length} mentions: ${dead.length} dead.`);
process.exitCode = dead.length || !links.length ? 1 : 0;
