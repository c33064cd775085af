import { minBy, sumBy } from 'es-toolkit';
import { type $ZodIssue, type $ZodTypes, config } from 'zod/v4/core';
import en from 'zod/v4/locales/en.js';
import { didYouMean, listOf } from '../text/words.js';
import type { Fault, Location } from './expression.js';

config(en());

/** Zod's complaints, each at its key and with what the author may have meant. */
export function schemaFaults(issues: readonly $ZodIssue[], schema: unknown, above: Location = []): Fault[] {
  const faults = issues.flatMap((issue): Fault[] => {
    const location = [...above, ...(issue.path as Location)];
    const closest = issue.code === 'invalid_union' && minBy(issue.errors, distanceOf);
    if (closest) return schemaFaults(closest, schema, location);
    if (issue.code === 'invalid_key') return [{ location, message: `${issue.issues[0]?.message}.` }];
    if (issue.code === 'unrecognized_keys') {
      const known = keysAt(schema, location);
      const hint = (key: string): string =>
        known.includes(key) ? ' It belongs to another form of entry.' : didYouMean(key, known);
      return issue.keys.map((key) => ({
        location: [...location, key],
        message: `There is no such key here.${hint(key) || ` There are ${listOf(known, 30)}.`}`,
      }));
    }
    return [{ location, message: messageFor(issue, keysAt(schema, location)) }];
  });
  // A misspelt key is one mistake, not also a missing one.
  const meant = ({ location }: Fault): boolean =>
    faults.some(({ message }) => message.endsWith(`Did you mean ${location.at(-1)}?`));
  return faults.filter((fault) => fault.message !== MISSING || !meant(fault));
}

const MISSING = 'It is missing.';

/** Zod's types in YAML's words. */
const NEEDED: Record<string, string | undefined> = {
  string: 'text. Put it in quotes',
  array: 'a list. Start each entry with "- "',
  record: 'a map, as in { NAME: VALUE }',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
};

function messageFor(issue: $ZodIssue, keys: string[]): string {
  if (issue.code === 'invalid_value') {
    const known = issue.values.map(String);
    return `It must be ${listOf(known, 30, 'or')}.${didYouMean(String(issue.input), known)}`;
  }
  if (issue.code !== 'invalid_type') return `${issue.message}.`;
  if (issue.input === undefined) return MISSING;
  if (issue.input === null) return 'It is empty.';
  return `It must be ${NEEDED[issue.expected] ?? `a map with keys such as ${listOf(keys.slice(0, 4))}`}.`;
}

// Of a union's alternatives, the one with the fewest complaints is the one that was meant.
function distanceOf(issues: $ZodIssue[]): number {
  return sumBy(issues, (issue) => {
    if (issue.code === 'unrecognized_keys') return issue.keys.length;
    return issue.path.length === 0 ? 100 : 1;
  });
}

function keysAt(schema: unknown, location: Location): string[] {
  const def = (schema as $ZodTypes | undefined)?._zod.def;
  const [key, ...rest] = location;
  if (def?.type === 'optional') return keysAt(def.innerType, location);
  if (def?.type === 'union') return [...new Set(def.options.flatMap((option) => keysAt(option, location)))];
  if (def?.type === 'array') return keysAt(def.element, rest);
  if (def?.type === 'record') return keysAt(def.valueType, rest);
  if (def?.type !== 'object') return [];
  return key === undefined ? Object.keys(def.shape) : keysAt(def.shape[key], rest);
}
