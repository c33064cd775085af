import { UsageError } from '../text/usage-error.js';
import { compile } from './compile.js';
import { Leash, leashes } from './leash.js';
import { type Playbook, playbookSchema } from './schema.js';
import type { Vocabulary } from './vocabulary.js';
import { readChecked } from './yaml-file.js';

interface LoadOptions {
  /** It ships with netdoctor, and runs with no bound on its time and memory. */
  builtIn?: boolean;
}

/** Reads a playbook and checks all of it. A mistake is a `UsageError` that starts with the file and line. */
export function loadPlaybook(file: string, vocabulary: Vocabulary, options?: LoadOptions): Playbook {
  const { value, mistakes } = lintPlaybook(file, vocabulary, options);
  if (value) return value;
  throw new UsageError(mistakes.slice(0, 20).join('\n'), `Mend it, then run: netdoctor playbooks lint ${file}`);
}

export function lintPlaybook(
  file: string,
  vocabulary: Vocabulary,
  { builtIn }: LoadOptions = {},
): { value?: Playbook; mistakes: string[] } {
  return readChecked(file, playbookSchema, (playbook) => {
    if (!builtIn) leashes.set(playbook, new Leash(file));
    return compile(playbook, vocabulary).faults;
  });
}
