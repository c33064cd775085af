import { familyOf } from '../../net/addresses.js';
import { addressMap, type Direction } from './addresses.js';
import type { Key } from './key.js';
import { isMeaningful, isProse, standInFor } from './words.js';

const PARTS = {
  escape: /\\(?:u[\da-f]{4}|[nrt])/,
  time: /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?/,
  address:
    /(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?:\/\d{1,2})?(?!\d)|(?<![\w:])(?:[\da-f]{0,4}:){2,7}[\da-f]{0,4}(?:\/\d{1,3})?(?![\w:]|\.\d)/,
  // As in `ip-10-0-1-5`.
  dashed: /(?<![\da-z])\d{1,3}(?:-\d{1,3}){3}(?![\da-z])/,
  awsRegion:
    /(?<![\da-z])(?:us|eu|ap|sa|ca|me|af|il|mx|cn)(?:-gov)?-(?:north|south|central)?(?:east|west)?-\d[a-f]?(?![\da-z])/,
  googleRegion:
    /(?<![\da-z])(?:us|europe|asia|australia|(?:north|south)america|me|africa)-(?:north|south|central)?(?:east|west)?\d\d?(?![\da-z])/,
  machineType: /(?<![\da-z])[a-z]{1,3}\d[a-z]{0,4}(?:-flex)?\.(?:nano|micro|small|medium|metal|\d*x?large)\b/,
  id: /(?<=\b(?:vpc|subnet|sg|rtb|acl|eni|i|igw|nat|vpce|pcx|pl|tgw)-)(?:[\da-f]{17}|[\da-f]{8})(?![\da-z])/,
  word: /[\p{L}\p{N}]+/u,
};

const NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];
const ANY_PART = new RegExp(
  Object.values(PARTS)
    .map(({ source }) => `(${source})`)
    .join('|'),
  'giu',
);

export interface Part {
  form: keyof typeof PARTS;
  text: string;
}

export function partsOf(text: string): Part[] {
  return [...text.matchAll(ANY_PART)].map((match) => partOf([...match]));
}

/** Replaces names and addresses in any text, and back. It adds each new stand-in to the key. */
export class Translator {
  readonly #hidden: Map<string, string>;
  readonly #real: Map<string, string>;
  readonly #address: ReturnType<typeof addressMap>;

  constructor(private readonly key: Key) {
    this.#hidden = new Map(key.words);
    this.#real = new Map(key.words.map(([real, standIn]) => [standIn, real]));
    this.#address = addressMap(key.secret, key.networks);
  }

  translate(text: string, direction: Direction): string {
    const isSentence = /\s/.test(text.trim());
    const word = (found: string): string =>
      direction === 'hide' ? this.#hide(found, isSentence) : withCaseOf(found, this.#real.get(found.toLowerCase()));
    return text.replace(ANY_PART, (...match: string[]) => {
      const { form, text: found } = partOf(match);
      if (form === 'word' || form === 'id') return word(found);
      if (form !== 'address' && form !== 'dashed') return found;
      const address = found.replaceAll('-', '.');
      if (familyOf(address) === 0 || found === '::') return found.replace(/[\da-z]+/gi, word);
      const moved = this.#address(address, direction);
      return form === 'dashed' ? moved.replaceAll('.', '-') : moved;
    });
  }

  /** Gives a lower-case word a stand-in, which then holds in sentences too. */
  learn(word: string, standIn?: string): void {
    if (this.#hidden.has(word) || isMeaningful(word)) return;
    const isTaken = (other: string): boolean => this.#real.has(other);
    const chosen = standIn && !isTaken(standIn) ? standIn : standInFor(word, this.key.secret, isTaken);
    this.#hidden.set(word, chosen);
    this.#real.set(chosen, word);
    this.key.words.push([word, chosen]);
  }

  #hide(found: string, isSentence: boolean): string {
    const word = found.toLowerCase();
    if (!isSentence || !isProse(word)) this.learn(word);
    return withCaseOf(found, this.#hidden.get(word));
  }
}

function partOf([text = '', ...groups]: (string | undefined)[]): Part {
  return { form: NAMES[groups.findIndex((group) => group !== undefined)] as Part['form'], text };
}

function withCaseOf(model: string, word: string | undefined): string {
  if (word === undefined) return model;
  if (model === model.toLowerCase()) return word;
  return [...word].map((letter, at) => (/\p{Lu}/u.test(model[at] ?? '') ? letter.toUpperCase() : letter)).join('');
}
