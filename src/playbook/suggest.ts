import type { ASTNode, Environment } from '@marcbachmann/cel-js';
import { uniq } from 'es-toolkit';
import type { Shape } from '../facts/types.js';
import { didYouMean, listOf } from '../text/words.js';

/** CEL's complaint in one line, with what the author may have meant. */
export function explainError(error: unknown, environment: Environment, shapes: Map<string, Shape>): string {
  const { message, node } = error as Error & { node?: ASTNode };
  const complaint = `${message.split('\n')[0]}.`;
  const { variables, functions } = environment.getDefinitions();
  const typeOf = (part: ASTNode): string => (part as { checkedType?: { name: string } }).checkedType?.name ?? '';

  if (node?.op === 'id') {
    const known = variables.filter(({ type }) => type !== 'type').map(({ name }) => name);
    return complaint + didYouMean(node.args, known);
  }
  if (node?.op === '.') {
    const [object, field] = node.args;
    const known = Object.keys(shapes.get(typeOf(object))?.fields ?? {});
    const all = known.length > 0 ? ` It has ${listOf(known, 30)}.` : '';
    return complaint + (didYouMean(field, known) || all);
  }
  if (node?.op === 'call' || node?.op === 'rcall') {
    const [name] = node.args;
    const callable = functions.filter(({ receiverType }) => (receiverType === null) === (node.op === 'call'));
    const same = callable.filter((known) => known.name === name).map(({ signature }) => signature);
    const other = didYouMean(name, uniq(callable.map((known) => known.name)));
    return complaint + (same.length > 0 ? ` There is ${listOf(same)}.` : other);
  }
  return complaint;
}
