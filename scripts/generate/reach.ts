import { ts } from 'ts-json-schema-generator';
import { changeKinds, kinds } from '../../src/providers.js';
import { checker, declarationsOf, descendantsOf, ownFiles } from './source.js';

/**
 * For each fact, every kind and change that its code can reach; under `''`, what finding the cluster reads. It follows
 * references, not runs, so it may name too much but covers the branches that no test takes.
 */
export async function reach(): Promise<Record<string, string>> {
  const kindsAt = await declarationsOf(kinds, 'kinds');
  const changesAt = await declarationsOf(changeKinds, 'changes');
  const tables = new Set<ts.Node>(kindsAt.values());
  const changeOfType = new Map([...changesAt].map(([{ type }, declaration]) => [type, declaration]));

  const namesFrom = (roots: ts.Node[]): string => {
    const seen = new Set(roots);
    // A set is iterated as it grows.
    for (const node of seen) if (!tables.has(node)) for (const next of usedBy(node, changeOfType)) seen.add(next);
    const reached = [
      ...[...kindsAt].flatMap(([{ name }, declaration]) => (seen.has(declaration) ? name : [])),
      ...[...changesAt].flatMap(([{ type }, declaration]) => (seen.has(declaration) ? `+${type}` : [])),
    ];
    return reached.sort().join(' ');
  };
  const facts = ownFiles.flatMap(factsIn).map(([name, call]) => [name, namesFrom([call])]);
  return Object.fromEntries([['', namesFrom(implementationsOf('CloudProvider', 'clusters'))], ...facts.sort()]);
}

// A fact that a function makes could get its kinds from the caller. It is left out, and then counts as reaching all.
function factsIn(file: ts.SourceFile): [string, ts.Node][] {
  return descendantsOf(file, (node) => !ts.isFunctionLike(node)).flatMap((node) => {
    const isFact = ts.isCallExpression(node) && /^fact(Function)?$/.test(node.expression.getText());
    const name = isFact ? node.arguments[0] : undefined;
    return name && ts.isStringLiteral(name) ? [[name.text, node] as [string, ts.Node]] : [];
  });
}

const used = new Map<ts.Node, ts.Node[]>();

function usedBy(root: ts.Node, changeOfType: Map<string, ts.Node>): ts.Node[] {
  const isCode = (node: ts.Node): boolean =>
    (!ts.isTypeNode(node) || ts.isExpressionWithTypeArguments(node)) && !ts.isImportDeclaration(node);
  const found =
    used.get(root) ??
    descendantsOf(root, isCode).flatMap((node) => {
      // A change is plain data, which names its kind by its `type`.
      if (ts.isStringLiteralLike(node)) return changeOfType.get(node.text) ?? [];
      return ts.isIdentifier(node) ? declarationsAt(node).flatMap((declaration) => codeOf(declaration, node)) : [];
    });
  used.set(root, found);
  return found;
}

function declarationsAt(name: ts.Identifier): ts.Declaration[] {
  const { parent } = name;
  const symbols = [
    ts.isShorthandPropertyAssignment(parent) ? checker.getShorthandAssignmentValueSymbol(parent) : undefined,
    ts.isBindingElement(parent) ? checker.getTypeAtLocation(parent.parent).getProperty(name.text) : undefined,
    checker.getSymbolAtLocation(name),
  ];
  return symbols
    .flatMap((symbol) => symbol ?? [])
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
    .flatMap((symbol) => symbol.declarations ?? [])
    .filter((declaration) => ownFiles.includes(declaration.getSourceFile()));
}

// Objects carry their own methods along, so only those that the world hands to every fact need looking up.
function codeOf(declaration: ts.Declaration, use: ts.Identifier): ts.Node[] {
  if (ts.isSourceFile(declaration)) return ts.isPropertyAccessExpression(use.parent) ? [] : [declaration];
  const { parent } = declaration;
  if (ts.isInterfaceDeclaration(parent)) {
    const isMethodOfWorld = parent.name.text === 'Cloud' || (parent.name.text === 'World' && use.text !== 'cloud');
    return isMethodOfWorld ? implementationsOf(parent.name.text, use.text) : [];
  }
  const statement = ts.isVariableDeclaration(declaration) ? parent.parent : declaration;
  return ts.isSourceFile(statement.parent) ? [declaration] : [];
}

const variables = ownFiles.flatMap((file) => descendantsOf(file, () => true).filter(ts.isVariableDeclaration));

function implementationsOf(type: string, member: string): ts.Node[] {
  const objects = variables.filter((variable) => variable.type?.getText().replace(/<.*/, '') === type);
  if (objects.length === 0) throw new Error(`No variable is declared as a ${type}.`);
  return objects.flatMap(({ initializer }) => {
    if (!initializer || !ts.isObjectLiteralExpression(initializer)) return initializer ?? [];
    const own = initializer.properties.filter((property) => property.name?.getText() === member);
    return own.length > 0 ? own : initializer.properties.filter(ts.isSpreadAssignment);
  });
}
