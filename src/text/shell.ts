import { join } from 'shlex';

type Word = string | number | false | undefined | readonly Word[];

/** One command line for a POSIX shell. Each word is quoted; absent ones are left out. */
export function shell(...words: Word[]): string {
  return join(flatten(words));
}

function flatten(word: Word): string[] {
  if (word === false || word === undefined) return [];
  return typeof word === 'object' ? word.flatMap(flatten) : [String(word)];
}

/** A comment for shell, HCL or YAML that no line break in `text` can end. */
export function comment(text: string): string {
  return text.replace(/^/gm, '# ').replace(/[\r\u0085\u2028\u2029]/g, ' ');
}

/** The line that exports those of these variables that have a value, if any has. */
export function exported(variables: Record<string, string | undefined>): string | undefined {
  const set = Object.entries(variables).filter(([, value]) => value !== undefined);
  return set.length > 0 ? `export ${set.map(([name, value]) => `${name}=${shell(value)}`).join(' ')}` : undefined;
}
