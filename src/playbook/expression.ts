import { type Environment, EvaluationError } from '@marcbachmann/cel-js';
import type { World } from '../facts/world.js';
import { Unknown } from '../inventory/unknown.js';
import type { Vocabulary } from './vocabulary.js';

/** Where an expression stands in its playbook: the keys from the top. */
export type Location = readonly (string | number)[];

export class PlaybookFault extends Error {
  constructor(
    message: string,
    readonly location: Location,
  ) {
    super(message);
  }
}

/** The world that an expression is asked about, and the variables in reach. */
export interface Bindings {
  world: World;
  variables: object;
}

export type Evaluate<T = unknown> = (bindings: Bindings) => T;

export function bind({ world, variables }: Bindings, name: string, get: () => unknown): Bindings {
  return { world, variables: Object.create(variables, { [name]: { get } }) };
}

/** Checks and compiles the expressions at one place of a playbook. */
export class Compiler {
  constructor(
    private readonly vocabulary: Vocabulary,
    readonly environment: Environment,
    readonly location: Location = [],
  ) {}

  at(...keys: Location): Compiler {
    return new Compiler(this.vocabulary, this.environment, [...this.location, ...keys]);
  }

  with(name: string, type: string): Compiler {
    if (this.environment.hasVariable(name)) throw new PlaybookFault(`The name ${name} is taken.`, this.location);
    return new Compiler(this.vocabulary, this.environment.clone().registerVariable(name, type), this.location);
  }

  /** `types` are the CEL types that the expression may have; with none, any will do. */
  expression<T>(source: string, ...types: string[]): Evaluate<T> & { type: string } {
    const { parsed, type } = this.#check(source);
    if (types.length > 0 && !types.includes(type)) {
      throw new PlaybookFault(`This gives ${type}, where ${types.join(' or ')} is needed.`, this.location);
    }
    const evaluate = ({ world, variables }: Bindings): T => {
      try {
        return this.vocabulary.within(world, () => parsed(variables as Record<string, unknown>));
      } catch (error) {
        if (!(error instanceof EvaluationError)) throw error;
        throw new Unknown({
          what: `The playbook's expression \`${source.trim()}\` failed: ${error.message.split('\n')[0]}`,
          settle: "Tell the playbook's author; an absent field needs has() first.",
        });
      }
    };
    return Object.assign(evaluate, { type });
  }

  /** An absent condition holds. */
  condition(source: string | undefined): Evaluate<boolean> {
    return source === undefined ? () => true : this.expression(source, 'bool');
  }

  /** Text with `{{ expressions }}` in it. */
  template(source: string): Evaluate<string> {
    const parts = source
      .split(/\{\{(.*?)\}\}/s)
      .map((part, index) => (index % 2 === 0 ? () => part : this.expression(part, 'string', 'int')));
    return (bindings) =>
      parts
        .map((part) => part(bindings))
        .join('')
        .trim();
  }

  #check(source: string): { parsed: ReturnType<Environment['parse']>; type: string } {
    // CEL does not look at the field inside has(), so check a reading in which it must.
    const strict = this.environment.check(source.replace(/\bhas\(([\w.]+)\)/g, '(dyn($1) == null)'));
    if (!strict.valid) throw new PlaybookFault(String(strict.error?.message.split('\n')[0]), this.location);
    const parsed = this.environment.parse(source);
    const { type, error } = parsed.check();
    if (!type) throw new PlaybookFault(String(error?.message.split('\n')[0]), this.location);
    return { parsed, type };
  }
}
