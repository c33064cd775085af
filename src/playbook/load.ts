import { readFileSync } from 'node:fs';
import { isNode, LineCounter, parseDocument } from 'yaml';
import { type $ZodIssue, config } from 'zod/v4/core';
import en from 'zod/v4/locales/en.js';
import { messageOf, UsageError } from '../text/usage-error.js';
import { compile } from './compile.js';
import { PlaybookFault } from './expression.js';
import { type Playbook, playbookSchema } from './schema.js';
import type { Vocabulary } from './vocabulary.js';

config(en());

/** Reads a playbook and checks all of it. A mistake is a `UsageError` that starts with the file and line. */
export function loadPlaybook(file: string, vocabulary: Vocabulary): Playbook {
  const lineCounter = new LineCounter();
  const document = parseDocument(read(file), { lineCounter, prettyErrors: false });
  const fault = (offset: number, message: string): UsageError =>
    new UsageError(
      `${file}:${lineCounter.linePos(offset).line}: ${message}`,
      `Mend it, then run: netdoctor playbooks lint ${file}`,
    );

  // Unquoted, `when: !a` reads as a tag, of which YAML only warns.
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw fault(problem.pos[0], `${problem.message}. An expression with ! : or { needs quotes.`);
  try {
    const parsed = playbookSchema.safeParse(document.toJS());
    if (!parsed.success) throw faultOf(parsed.error.issues[0] as $ZodIssue);
    compile(parsed.data, vocabulary);
    return parsed.data;
  } catch (error) {
    if (!(error instanceof PlaybookFault)) throw error;
    const nodes = error.location.map((_key, index) => document.getIn(error.location.slice(0, index + 1), true));
    throw fault(nodes.findLast(isNode)?.range?.[0] ?? 0, `${error.location.join('.') || 'playbook'}: ${error.message}`);
  }
}

function read(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new UsageError(
      `Cannot read the playbook ${file}: ${messageOf(error)}`,
      'See the built-in ones: netdoctor playbooks list',
    );
  }
}

// Of a union's alternatives, the one with the fewest complaints is the one that was meant.
function faultOf(issue: $ZodIssue, above: PropertyKey[] = []): PlaybookFault {
  const path = [...above, ...issue.path];
  const closest =
    issue.code === 'invalid_union' ? issue.errors.toSorted((a, b) => a.length - b.length)[0]?.[0] : undefined;
  return closest ? faultOf(closest, path) : new PlaybookFault(issue.message, path as string[]);
}
