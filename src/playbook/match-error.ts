import { stripVTControlCharacters } from 'node:util';
import { UsageError } from '../text/usage-error.js';
import { type Inputs, objectionTo } from './inputs.js';
import { onLeash } from './leash.js';
import type { Playbook } from './schema.js';

export const MOST_ERROR_CHARACTERS = 200_000;

export interface ErrorMatch {
  playbook: Playbook;
  inputs: Inputs;
}

/** The playbooks that know this error, the most specific first, each with the inputs that the text holds. */
export function matchError(error: string, playbooks: readonly Playbook[]): ErrorMatch[] {
  const lines = linesOf(error);
  return playbooks
    .map((playbook) => ({ playbook, hits: onLeash(playbook, () => hitsOf(playbook, lines)) }))
    .filter(({ hits }) => hits.length > 0)
    .map(({ playbook, hits }) => ({ playbook, hits, best: hits.toSorted(byRank)[0] as Hit }))
    .sort((a, b) => byRank(a.best, b.best))
    .map(({ playbook, hits }) => ({ playbook, inputs: Object.assign({}, ...hits.map((hit) => hit.inputs).reverse()) }));
}

/** The text on one line, as patterns and playbooks see it. */
export function normalise(error: string): string {
  return linesOf(error).join(' ');
}

interface Hit {
  priority: number;
  length: number;
  inputs: Inputs;
}

function byRank(a: Hit, b: Hit): number {
  return b.priority - a.priority || b.length - a.length;
}

function linesOf(error: string): string[] {
  if (error.length > MOST_ERROR_CHARACTERS) {
    throw new UsageError(
      `The error text is longer than ${MOST_ERROR_CHARACTERS} characters.`,
      'Give only the lines around the failure.',
    );
  }
  const unescaped = error
    .replace(/(?<!\\)\\+u([0-9a-f]{4})/gi, (_escape, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/(?<!\\)\\+[nrt]/g, ' ')
    .replace(/\\+/g, '');
  return stripVTControlCharacters(unescaped)
    .replace(/[“”„]|&quot;/g, '"')
    .replace(/[‘’]/g, "'")
    .split('\n')
    .map((line) => line.replace(/[\s\u2500-\u257f]+/g, ' ').trim())
    .filter(Boolean);
}

// A line may have been wrapped at a space or in the middle of a word, so both readings are tried.
function hitsOf(playbook: Playbook, lines: string[]): Hit[] {
  return (playbook.errors ?? []).flatMap((entry) => {
    const { pattern, priority = 0, set = {} } = typeof entry === 'string' ? { pattern: entry } : entry;
    const readings = [
      new RegExp(pattern, 'i').exec(lines.join(' ')),
      lines.length > 1 ? new RegExp(withOptionalSpaces(pattern), 'i').exec(lines.join('')) : null,
    ];
    return readings
      .filter((match) => match !== null)
      .map((match) => ({ priority, length: match[0].length, inputs: inputsFrom(match.groups ?? {}, set, playbook) }));
  });
}

function withOptionalSpaces(pattern: string): string {
  return pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]| (?![?*+{])/g, (token) => (token === ' ' ? ' ?' : token));
}

function inputsFrom(groups: Record<string, string | undefined>, set: Inputs, playbook: Playbook): Inputs {
  const values = Object.entries(playbook.inputs ?? {}).flatMap(([name, input]) => {
    const value = set[name]?.replace(/\$<(\w+)>/g, (_reference, group) => groups[group] ?? '') ?? groups[name];
    return value !== undefined && !objectionTo(value, input) ? [[name, value]] : [];
  });
  return Object.fromEntries(values);
}
