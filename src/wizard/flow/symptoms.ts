import { type ErrorMatch, MOST_ERROR_CHARACTERS, matchError } from '../../playbook/match-error.js';
import type { Playbook } from '../../playbook/schema.js';
import { inert } from '../../text/inert.js';
import type { Menu, Offer, Option } from '../front-end.js';
import { search } from '../menus.js';
import type { Complaint, Context } from './context.js';

export const SWITCH = Symbol('switch');

export const SCAN: Option<Complaint> = {
  label: "I don't know",
  note: 'check everything',
  detail: ['Runs every playbook that needs no input, and reports each root cause once.'],
  value: {},
};

/** Text of more words than this is taken for an error, and not for a filter. */
const MOST_FILTER_WORDS = 6;

/** One field that takes an error or a few words. */
export function symptomMenu({ catalogue, target }: Context): Menu<Complaint | typeof SWITCH> {
  return {
    title: 'What is wrong?',
    placeholder: 'Paste an error, or type a few words',
    isFirst: true,
    aside: { label: 'switch cluster', value: SWITCH },
    offer: (text) =>
      offerSymptoms(
        text,
        catalogue.filter(({ id }) => !target.unfit.has(id)),
      ),
  };
}

function offerSymptoms(text: string, playbooks: Playbook[]): Offer<Complaint> {
  if (text.length > MOST_ERROR_CHARACTERS) {
    return { options: [], objection: 'That is too long. Paste only the lines around the failure.' };
  }
  const matches = matchError(text, playbooks).map((match) => matchOption(match, text));
  if (matches.length > 0) return { options: [...matches, SCAN] };

  const error = text.split(/\s+/).length > MOST_FILTER_WORDS ? text : undefined;
  const all = playbooks.map((playbook) => symptomOption(playbook, error));
  const found = search([...all, SCAN], text, wordsOf);
  const rest = all.filter((option) => !found.includes(option));
  if (error) {
    return {
      options: [...new Set([SCAN, ...found, ...rest])],
      objection: 'No playbook for this cluster knows this error. Check everything, or choose the symptom.',
    };
  }
  return found.length > 0
    ? { options: [...new Set([...found, SCAN])] }
    : { options: [SCAN], objection: 'No symptom has these words.' };
}

function matchOption({ playbook, inputs }: ErrorMatch, error: string): Option<Complaint> {
  const taken = Object.entries(inputs).map(([name, value]) => inert(`${name} = ${value}`));
  return {
    label: inert(playbook.title),
    note: 'matches the error',
    detail: [...(taken.length > 0 ? ['Taken from the error:', ...taken, ''] : []), ...suspectsOf(playbook)],
    value: { current: { playbook, inputs, error } },
  };
}

function symptomOption(playbook: Playbook, error?: string): Option<Complaint> {
  return {
    label: inert(playbook.title),
    note: playbook.id,
    detail: suspectsOf(playbook),
    value: { current: { playbook, inputs: {}, error } },
  };
}

function suspectsOf({ hypotheses }: Playbook): string[] {
  const titles = hypotheses.filter((hypothesis) => !('unknown' in hypothesis)).map(({ title }) => inert(`- ${title}`));
  return ['It checks whether:', ...new Set(titles)];
}

function wordsOf({ label, note, value }: Option<Complaint>): string {
  return [label, note, ...(value.current ? (value.current.playbook.keywords ?? []) : ['scan'])].join(' ');
}
