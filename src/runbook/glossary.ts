import { sortBy, uniqBy } from 'es-toolkit';
import { compile } from '../playbook/compile.js';
import type { Playbook } from '../playbook/schema.js';
import { nodesOf, typeOf } from '../playbook/syntax.js';
import { vocabulary } from '../providers.js';
import { placeholderOf } from './placeholders.js';

// The fields are described for those who write playbooks.
const FOR_AUTHORS = /`|,? (for|in|at the start of) a sentence|, as a clause/g;

/** What each placeholder in this text stands for, in the words of the field that a run would put there. */
export function glossaryOf(playbook: Playbook, text: string): string[] {
  const used = new Set(text.match(/[A-Z][A-Z_\d]+/g));
  const entries = compile(playbook, vocabulary)
    .expressions.flatMap(nodesOf)
    .flatMap((node) => {
      if (node.op !== '.' && node.op !== '.?') return [];
      const [object, name] = node.args;
      const [, meaning] = vocabulary.shapes.get(typeOf(object) ?? '')?.fields[name] ?? [];
      const word = placeholderOf(node);
      return meaning && used.has(word) ? [{ word, meaning }] : [];
    });
  return sortBy(
    uniqBy(entries, ({ word }) => word),
    ['word'],
  ).map(({ word, meaning }) => `${word}: ${meaning.replace(FOR_AUTHORS, '')}`);
}
