import { messageOf } from '../text/usage-error.js';
import { didYouMean } from '../text/words.js';
import type { Compiler } from './expression.js';
import type { Playbook } from './schema.js';

/** Each of `errors` must be a regular expression, and fill only inputs that exist from groups that exist. */
export function checkPatterns({ errors = [], inputs = {} }: Playbook, compiler: Compiler): void {
  const names = Object.keys(inputs);
  errors.forEach((entry, index) => {
    const { pattern, set = {} } = typeof entry === 'string' ? { pattern: entry } : entry;
    try {
      new RegExp(pattern);
    } catch (error) {
      compiler.at(index).fault(`${messageOf(error)}.`);
    }
    for (const [name, value] of Object.entries(set)) {
      const place = compiler.at(index, 'set', name);
      if (!names.includes(name)) place.fault(`There is no input ${name}.${didYouMean(name, names)}`);
      for (const [, group] of value.matchAll(/\$<(\w+)>/g)) {
        if (!pattern.includes(`(?<${group}>`)) place.fault(`The pattern has no group ${group}.`);
      }
    }
  });
}
