import { PassThrough, Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { input } from '@inquirer/prompts';
import { BACK, type Back } from '../front-end.js';
import { type Key, MARK_PASTES, readKeys } from '../keys.js';

export type Streams = Pick<NodeJS.Process, 'stdin' | 'stdout'>;

/** The keys that edit a line, as readline wants them. */
const SEQUENCES: Record<string, string> = {
  return: '\r',
  backspace: '\u007F',
  left: '\u001B[D',
  right: '\u001B[C',
  'ctrl+a': '\u0001',
  'ctrl+e': '\u0005',
  'ctrl+u': '\u0015',
  'ctrl+w': '\u0017',
};
const LONGEST_SHOWN_PASTE = 60;

/** Reads lines with inquirer. It sits between that and the keyboard, since a prompt would end at a paste's first line. */
export class Prompter {
  readonly interrupted: Promise<void>;
  readonly #isDumb = process.env.TERM === 'dumb';
  readonly #stopReading: () => void;
  /** Typed while no prompt was open. */
  #waiting: Key[] = [];
  #onKey?: (key: Key) => void;
  #abandon?: () => void;

  constructor(private readonly streams: Streams) {
    let interrupt!: () => void;
    this.interrupted = new Promise((resolve) => {
      interrupt = resolve;
    });
    this.#stopReading = readKeys(streams.stdin, (key) =>
      key.name === 'ctrl+c' || key.name === 'ctrl+d' ? interrupt() : this.#press(key),
    );
    if (!this.#isDumb) streams.stdout.write(MARK_PASTES.on);
  }

  /** With `isFresh`, what was typed before the question appeared does not count. */
  async line(message: string, { isFresh = false } = {}): Promise<string | Back> {
    const keyboard = new PassThrough();
    const leave = new AbortController();
    const pastes = new Map<string, string>();
    const context = { input: keyboard, output: this.#output(), signal: leave.signal };
    const answer = withLineEditing(() => input({ message, theme: { prefix: '?' } }, context));

    const shorten = (text: string): string => {
      if (text.length <= LONGEST_SHOWN_PASTE && !text.trim().includes('\n')) return text.replaceAll('\n', ' ');
      const token = `[paste ${pastes.size + 1}: ${text.trim().split('\n').length} lines]`;
      pastes.set(token, text);
      return token;
    };
    let isClosed = false;
    this.#abandon = () => {
      isClosed = true;
      leave.abort();
    };
    const early = this.#waiting.splice(0);
    this.#onKey = ({ name, text }) => {
      if (name === 'return' || name === 'escape') this.#onKey = undefined;
      if (name === 'escape') leave.abort();
      else keyboard.write(text === undefined ? (SEQUENCES[name] ?? '') : shorten(text));
    };
    for (const key of isFresh ? [] : early) this.#press(key);
    try {
      return (await answer).replace(/\[paste \d+: \d+ lines\]/g, (token) => pastes.get(token) ?? token).trim();
    } catch (error) {
      if (!leave.signal.aborted) throw error;
      // Once closed, nothing may go on to the next question.
      return isClosed ? new Promise(() => {}) : BACK;
    } finally {
      this.#abandon = undefined;
    }
  }

  /** Races work against Escape. Other keys wait for the next prompt. */
  async untilEscape<T>(work: Promise<T>): Promise<T | Back> {
    const escaped = new Promise<Back>((resolve) => {
      this.#onKey = (key) => (key.name === 'escape' ? resolve(BACK) : this.#waiting.push(key));
    });
    return Promise.race([work, escaped]).finally(() => {
      this.#onKey = undefined;
    });
  }

  close(): void {
    this.#abandon?.();
    this.#stopReading();
    if (!this.#isDumb) this.streams.stdout.write(MARK_PASTES.off);
  }

  #press(key: Key): void {
    if (this.#onKey) this.#onKey(key);
    else this.#waiting.push(key);
  }

  // A prompt ends the stream that it is given. A dumb terminal can redraw its line only by returning the carriage.
  #output(): Writable {
    let width = 0;
    const redrawn = (chunk: string): string => {
      const text = stripVTControlCharacters(chunk);
      if (text.trim() === '') return text;
      width = Math.max(width, text.length);
      return `\r${text.length < width ? `${' '.repeat(width)}\r` : ''}${text}`;
    };
    return new Writable({
      write: (chunk, _encoding, done) => {
        this.streams.stdout.write(this.#isDumb ? redrawn(String(chunk)) : chunk);
        done();
      },
    });
  }
}

// Where it sees a dumb terminal, readline would take Backspace for text.
function withLineEditing<T>(open: () => T): T {
  if (process.env.TERM !== 'dumb') return open();
  process.env.TERM = 'vt100';
  const prompt = open();
  process.env.TERM = 'dumb';
  return prompt;
}
