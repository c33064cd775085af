import { mapValues } from 'es-toolkit';
import { type Field, optional, type Shape, shapeOf } from '../facts/types.js';
import type { World } from '../facts/world.js';
import { messageOf } from '../text/usage-error.js';
import { type Check, compileHypothesis } from './compile-hypothesis.js';
import { type Bindings, bind, Compiler, type Evaluate, PlaybookFault } from './expression.js';
import { type Inputs, ruleOf } from './inputs.js';
import type { Input, Playbook } from './schema.js';
import { registerShape, type Vocabulary } from './vocabulary.js';

/** A playbook with every expression checked and ready to run. */
export interface Program {
  playbook: Playbook;
  bind(world: World, inputs: Inputs, error: string): Bindings;
  applies: Evaluate<boolean>;
  inputs: { name: string; input: Input; needed: Evaluate<boolean>; choices: Evaluate<string[]> }[];
  observed: Evaluate<string[]>;
  checks: Check[];
  answers: Record<string, Evaluate>;
  notes: { shown: Evaluate<boolean>; text: Evaluate<string> }[];
  otherwise: { shown: Evaluate<boolean>; suspect: Evaluate<string>; check: Evaluate<string> }[];
}

/** Throws a `PlaybookFault` for the first mistake. */
export function compile(playbook: Playbook, vocabulary: Vocabulary): Program {
  checkPatterns(playbook);
  const { top, bindAll } = declareVariables(playbook, vocabulary);
  const texts = (compiler: Compiler, source?: string): Evaluate<string[]> =>
    source ? compiler.expression(source, 'list<string>') : () => [];
  return {
    playbook,
    bind: bindAll,
    applies: top.at('if').condition(playbook.if),
    inputs: Object.entries(playbook.inputs ?? {}).map(([name, input]) => ({
      name,
      input,
      needed: top.at('inputs', name, 'if').condition(input.if),
      choices: texts(top.at('inputs', name, 'choices'), input.choices),
    })),
    observed: texts(top.at('observed'), playbook.observed),
    checks: playbook.hypotheses.map((hypothesis, index, all) =>
      compileHypothesis(hypothesis, all.slice(0, index), top.at('hypotheses', index)),
    ),
    answers: mapValues(playbook.answers ?? {}, (source, name) => top.at('answers', name).expression(source)),
    notes: (playbook.notes ?? []).map((note, index) => ({
      shown: top.at('notes', index, 'if').condition(note.if),
      text: top.at('notes', index, 'text').template(note.text),
    })),
    otherwise: (playbook.otherwise ?? []).map((lead, index) => ({
      shown: top.at('otherwise', index, 'if').condition(lead.if),
      suspect: top.at('otherwise', index, 'suspect').template(lead.suspect),
      check: top.at('otherwise', index, 'check').template(lead.check),
    })),
  };
}

/** `input`, `error` and the playbook's own `let`s. */
function declareVariables(playbook: Playbook, vocabulary: Vocabulary): { top: Compiler; bindAll: Program['bind'] } {
  const declared = playbook.inputs ?? {};
  const inputType = shapeOf<Record<string, unknown>>(
    'Inputs',
    '',
    mapValues(declared, (input): Field => [optional(ruleOf(input).type), '']),
  );
  const environment = vocabulary.environment.clone();
  registerShape(environment, inputType.shape as Shape);
  let top = new Compiler(
    vocabulary,
    environment.registerVariable('input', 'Inputs').registerVariable('error', 'string'),
  );

  const lets = Object.entries(playbook.let ?? {}).map(([name, source]) => {
    const evaluate = top.at('let', name).expression(source);
    top = new Compiler(vocabulary, top.at('let', name).with(name, evaluate.type).environment);
    return { name, evaluate };
  });

  const bindAll: Program['bind'] = (world, inputs, error) => {
    const values = mapValues(declared, (input, name) => {
      const value = Object.hasOwn(inputs, name) ? inputs[name] : input.default;
      return value === undefined ? undefined : ruleOf(input).parse(value);
    });
    const facts = { world, variables: vocabulary.variablesOf(world) };
    const given = bind(
      bind(facts, 'error', () => error),
      'input',
      () => inputType.toCel(values),
    );
    return lets.reduce(
      (before, { name, evaluate }) =>
        bind(
          before,
          name,
          remembered(() => evaluate(before)),
        ),
      given,
    );
  };
  return { top, bindAll };
}

function checkPatterns({ errors = [] }: Playbook): void {
  errors.forEach((entry, index) => {
    try {
      new RegExp(typeof entry === 'string' ? entry : entry.pattern);
    } catch (error) {
      throw new PlaybookFault(messageOf(error), ['errors', index]);
    }
  });
}

// A `let` that throws, as a pending one does, is evaluated again.
function remembered(compute: () => unknown): () => unknown {
  let value: unknown;
  return () => {
    value ??= compute();
    return value;
  };
}
