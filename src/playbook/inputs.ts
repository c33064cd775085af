import { UsageError } from '../text/usage-error.js';
import { didYouMean, listOf } from '../text/words.js';
import { INPUT_TYPES, type InputRule } from './input-types.js';
import type { Input, Playbook } from './schema.js';

/** Values by the input's name, as `--set` gives them. */
export type Inputs = Record<string, string>;

export function ruleOf(input: Input): InputRule {
  const { oneOf } = input;
  const rule = INPUT_TYPES[input.type ?? 'text'];
  if (!oneOf) return rule;
  const parse = (value: string): unknown => (oneOf.includes(value) ? rule.parse(value) : undefined);
  return { ...rule, expected: listOf(oneOf, Infinity, 'or'), parse };
}

/** Why the value will not do, or undefined if it will. */
export function objectionTo(value: string, input: Input): string | undefined {
  const { parse, expected } = ruleOf(input);
  return parse(value) === undefined ? `It must be ${expected}.` : undefined;
}

export function checkInputs(playbook: Playbook, inputs: Inputs): void {
  const declared = new Map(Object.entries(playbook.inputs ?? {}));
  const names = [...declared.keys()];
  for (const [name, value] of Object.entries(inputs)) {
    const input = declared.get(name);
    if (!input) {
      throw new UsageError(
        `Playbook ${playbook.id} has no input ${name}.${didYouMean(name, names)}`,
        names.length > 0 ? `It takes ${listOf(names, Infinity)}.` : 'It takes no inputs.',
      );
    }
    const objection = objectionTo(value, input);
    if (objection) throw new UsageError(`"${value}" is not a valid value for "${name}".`, objection);
  }
}

export function isRequired(input: Input): boolean {
  return !input.optional && input.default === undefined;
}
