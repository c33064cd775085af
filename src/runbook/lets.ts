import { type ASTNode, Environment } from '@marcbachmann/cel-js';

/** A playbook's named expressions. */
export type Lets = Record<string, string>;

const LONGEST_LET = 300;

const parser = new Environment({ enableOptionalTypes: true });

export function parse(source: string): ASTNode {
  return parser.parse(source).ast;
}

/**
 * The expression behind the name of a short `let`. Callers look up no name within it, since a chain of lets that each
 * use the last one twice would never end.
 */
export function behind(node: ASTNode, lets: Lets): ASTNode | undefined {
  const source = node.op === 'id' && Object.hasOwn(lets, node.args) ? lets[node.args] : undefined;
  return source && source.length <= LONGEST_LET ? parse(source) : undefined;
}
