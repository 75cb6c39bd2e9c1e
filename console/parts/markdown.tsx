// Builds elements from the parser's tokens. No text is ever read as HTML, and no image element is ever made.
import MarkdownIt from 'markdown-it';
import { type ComponentChildren, h } from 'preact';
import { useMemo } from 'preact/hooks';

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

type Token = ReturnType<typeof parser.parse>[number];

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{toNodes(parser.parse(text, {}))}</div>, [text]);
}

function toNodes(tokens: Token[]): ComponentChildren[] {
  const outer: { token: Token; siblings: ComponentChildren[] }[] = [];
  let nodes: ComponentChildren[] = [];
  for (const token of tokens) {
    if (token.hidden) continue;
    if (token.nesting === 1) {
      outer.push({ token, siblings: nodes });
      nodes = [];
      continue;
    }
    const opened = token.nesting === -1 ? outer.pop() : undefined;
    const node = opened ? toParent(opened.token, nodes) : toLeaf(token);
    nodes = opened?.siblings ?? nodes;
    nodes.push(node);
  }
  return nodes;
}

function toParent(token: Token, children: ComponentChildren[]): ComponentChildren {
  const attribute = (name: string) => String(token.attrGet(name) ?? '');
  if (token.tag === 'a') return toLink(attribute('href'), children);
  if (token.tag === 'ol') return <ol start={Number(attribute('start') || 1)}>{children}</ol>;
  // The page has its own outline, which a reply's headings stay below.
  if (/^h\d$/.test(token.tag)) return <h4>{children}</h4>;
  return h(token.tag, { class: /^text-align:(\w+)$/.exec(attribute('style'))?.[1] }, children);
}

function toLink(href: string, children: ComponentChildren): ComponentChildren {
  if (!parser.validateLink(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}

function toLeaf(token: Token): ComponentChildren {
  switch (token.type) {
    case 'inline':
      return toNodes(token.children ?? []);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return <pre class="value">{token.content}</pre>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image':
      return toLink(String(token.attrGet('src') ?? ''), `[image: ${token.content || 'not loaded'}]`);
    default:
      return token.content;
  }
}
