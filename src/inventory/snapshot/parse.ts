import { messageOf, UsageError } from '../../text/usage-error.js';
import { cutShort, refuseMistakes, SAVE_AS_JSON } from './not-data.js';

/** The documents in a text: JSON values one after another, or YAML. */
export async function parse(given: string, warn: (doubt: string) => void): Promise<unknown[]> {
  // Copied from a ticket, with its code fences.
  const text = /^\s*```/.test(given) ? given.replace(/^```.*/gm, '') : given;
  if (!/^\s*(?:\{|\[\s*(?:[[\]{"]|$))/.test(text)) {
    refuseMistakes(text);
    return (await import('./parse-yaml.js')).parseYaml(text, warn);
  }
  try {
    return [JSON.parse(text)];
  } catch {
    return parseAppended(text);
  }
}

function parseAppended(text: string): unknown[] {
  const documents: unknown[] = [];
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  // A byte-order mark comes along with each file that `cat` joins, and counts as space.
  const next = /\S/g;
  for (let found = next.exec(text); found; found = next.exec(text)) {
    const start = found.index;
    if (!'{['.includes(found[0])) {
      refuseMistakes(text.slice(start));
      throw new UsageError(`Line ${lineAt(start)} is not JSON, though the lines before it are.`, SAVE_AS_JSON);
    }
    const end = endOfValue(text, start);
    if (end === undefined) throw cutShort(`inside the reply that starts on line ${lineAt(start)}`);
    try {
      documents.push(JSON.parse(text.slice(start, end)));
    } catch (error) {
      // V8 may quote the text around the fault, which could be a secret.
      const [, reason, offset] = /^(.*?)(?: in JSON at position (\d+).*|, .*)?$/s.exec(messageOf(error)) ?? [];
      const where = `${offset ? 'on' : 'in the reply that starts on'} line ${lineAt(start + Number(offset ?? 0))}`;
      throw new UsageError(`It is not valid JSON ${where}: ${reason}.`, SAVE_AS_JSON);
    }
    next.lastIndex = end;
  }
  return documents;
}

// Only finds where a value ends, so that JSON.parse, which no streaming parser comes near, does the reading.
function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  return undefined;
}
