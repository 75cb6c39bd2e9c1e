// One function, class or type as Markdown.
import ts from 'typescript';
import { commentOf, isInternal } from './comments.mjs';
import { code, oneLine, table } from './markdown.mjs';

const SPELLED_OUT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseSingleQuotesForStringLiteralType;

/** `linkTo` gives a link for the name of a type that has a section of its own. */
export function describe(symbol, checker, linkTo) {
  const [node] = symbol.declarations;
  const links = new Set();
  const collect = (each) => {
    if (ts.isTypeReferenceNode(each)) links.add(linkTo(each.typeName));
    ts.forEachChild(each, collect);
  };
  const print = (type) => {
    if (!type) return 'unknown';
    collect(type);
    return typeText(type, checker);
  };
  const context = { checker, linkTo, print };
  const blocks = ts.isFunctionDeclaration(node)
    ? [code(`${symbol.name}${signature(node, context)}`), commentOf(node)]
    : [commentOf(node), ...(ts.isTypeAliasDeclaration(node) ? alias(node, context) : members(symbol, context))];
  links.delete(undefined);
  return [...blocks, links.size ? `See ${[...links].join(', ')}.` : ''];
}

/** A type as it is written, less its comments, and with what it looks up in another type spelled out. */
function typeText(node, checker) {
  const write = (each) => {
    // `After` only orders TypeScript's inference.
    if (ts.isTypeReferenceNode(each) && each.typeName.getText() === 'After') return write(each.typeArguments[1]);
    if (ts.isIndexedAccessTypeNode(each) || ts.isTypeQueryNode(each) || each.typeArguments?.some(ts.isTypeQueryNode))
      return checker.typeToString(checker.getTypeAtLocation(each), undefined, SPELLED_OUT);
    const parts = each.getChildren().filter((part) => !ts.isJSDoc(part));
    if (!parts.length) return each.getText();
    return parts.map((part, index) => `${index && part.getStart() > part.pos ? ' ' : ''}${write(part)}`).join('');
  };
  return oneLine(write(node))
    .replace(/(^|\() ?\| /g, '$1')
    .replace(/[;,] }/g, ' }')
    .replace(/ \)/g, ')');
}

function signature(node, { checker, print }) {
  const parameters = node.parameters.map((parameter) => {
    const name = ts.isIdentifier(parameter.name) ? parameter.name.text : 'options';
    const type = parameter.type ? print(parameter.type) : checker.typeToString(checker.getTypeAtLocation(parameter));
    return `${name}${checker.isOptionalParameter(parameter) ? '?' : ''}: ${type}`;
  });
  return `(${parameters.join(', ')})${node.type ? `: ${print(node.type)}` : ''}`;
}

/** The comments on the fields of the object types that are written out in a type. */
function fieldNotes(node) {
  if (ts.isParenthesizedTypeNode(node)) return fieldNotes(node.type);
  if (node.types) return node.types.flatMap(fieldNotes);
  return (node.members ?? [])
    .filter(commentOf)
    .map((field) => `${code(field.name.getText())}: ${oneLine(commentOf(field))}`);
}

function alias({ type }, { print }) {
  const variants = ts.isUnionTypeNode(type) ? type.types : [];
  if (!variants.some(commentOf))
    return [
      code(print(type)),
      fieldNotes(type)
        .map((note) => `- ${note}`)
        .join('\n'),
    ];
  const row = (variant) => [code(print(variant)), [commentOf(variant), ...fieldNotes(variant)].join(' ')];
  return [table(['One of', 'Meaning'], variants.map(row))];
}

/** What is inherited from a type with a section of its own is left to that section. */
function members(symbol, context) {
  const { checker, linkTo, print } = context;
  const [node] = symbol.declarations;
  const bases = (node.heritageClauses ?? [])
    .flatMap(({ types }) => types)
    .map((base) => ({ link: linkTo(base.expression), type: checker.getTypeAtLocation(base) }))
    .filter(({ link }) => link);
  const isShown = ({ name, declarations: [member] = [] }) =>
    member &&
    !ts.isPrivateIdentifier(member.name) &&
    !ts.isComputedPropertyName(member.name) &&
    !member.getSourceFile().isDeclarationFile &&
    !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier) &&
    !isInternal(member) &&
    (member.parent === node || !bases.some(({ type }) => type.getProperty(name)));
  const row = (property) => {
    const [member] = property.declarations;
    const name = `${property.name}${property.flags & ts.SymbolFlags.Optional ? '?' : ''}`;
    const isMethod = ts.isMethodSignature(member) || ts.isMethodDeclaration(member);
    const type = () => (member.type ? print(member.type) : checker.typeToString(checker.getTypeOfSymbol(property)));
    return [code(name), code(isMethod ? signature(member, context) : type()), commentOf(member)];
  };
  // Only errors are made with `new`.
  const create = symbol.name.endsWith('Error') && node.members.find(ts.isConstructorDeclaration);
  const properties = checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol));
  return [
    create && code(`new ${symbol.name}${signature(create, context)}`),
    bases.length ? `It also has the fields of ${bases.map(({ link }) => link).join(' and ')}.` : '',
    table(['Name', 'Type', 'Meaning'], properties.filter(isShown).map(row)),
  ];
}
