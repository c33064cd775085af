import type { Interface, Key as Keypress } from 'node:readline';
import { emitKeypressEvents } from 'node:readline';
import { inert } from '../text/inert.js';

export interface Key {
  /** `text` for what is typed or pasted; otherwise as in `return`, `escape`, `up`, `ctrl+u` and `shift+tab`. */
  name: string;
  text?: string;
}

/** Asks the terminal to mark where a paste starts and ends, and to stop that. */
export const MARK_PASTES = { on: '\u001B[?2004h', off: '\u001B[?2004l' };

/** Text that comes faster than this was not typed by a person. */
const BURST_MILLISECONDS = 60;
const LOST_MARK_MILLISECONDS = 2000;
const ESCAPE_MILLISECONDS = 40;

/** One word or none and then Enter, as a script or a slow link sends them in one piece. */
const TYPED_AHEAD = /^(\w[\w./:-]{0,60}\w|\w)?(\n+)$/;

/** Reads keys until the returned function is called. A paste, marked or not, is one key, and never holds an Enter. */
export function readKeys(input: NodeJS.ReadStream, onKey: (key: Key) => void): () => void {
  let burst = '';
  let isMarked = false;
  let timer: NodeJS.Timeout | undefined;

  const flush = (): void => {
    clearTimeout(timer);
    const keys = keysOf(burst, isMarked);
    burst = '';
    isMarked = false;
    for (const key of keys) onKey(key);
  };
  const gather = (text: string): void => {
    burst += text;
    clearTimeout(timer);
    timer = setTimeout(flush, isMarked ? LOST_MARK_MILLISECONDS : /^[^\r\n]$/.test(burst) ? 0 : BURST_MILLISECONDS);
  };
  const onKeypress = (_text: unknown, keypress: Keypress): void => {
    const { sequence = '' } = keypress;
    const name = nameOf(keypress);
    if (name === 'ctrl+c') onKey({ name });
    else if (name === 'paste-end') flush();
    else if (isMarked || name === 'text' || (name === 'tab' && burst !== '')) gather(sequence);
    else {
      flush();
      isMarked = name === 'paste-start';
      if (isMarked) gather('');
      else onKey({ name });
    }
  };

  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_MILLISECONDS } as unknown as Interface);
  input.setRawMode(true);
  input.on('keypress', onKeypress);
  input.resume();
  return () => {
    clearTimeout(timer);
    input.off('keypress', onKeypress);
    input.setRawMode(false);
    input.pause();
  };
}

function nameOf({ name, sequence = '', ctrl, meta, shift }: Keypress): string {
  // Node names a sequence that it does not know, such as a pasted colour code, "undefined".
  if (name === 'undefined' || /^[\P{Cc}\r\n]+$/u.test(sequence)) return 'text';
  if (name === 'escape') return name;
  return `${ctrl ? 'ctrl+' : ''}${meta ? 'alt+' : ''}${shift ? 'shift+' : ''}${name}`;
}

function keysOf(burst: string, isMarked: boolean): Key[] {
  const text = inert(burst.replace(/\r\n?/g, '\n'));
  const [, typed, enters = ''] = (!isMarked && TYPED_AHEAD.exec(text)) || ['', text];
  return [...(typed ? [{ name: 'text', text: typed }] : []), ...[...enters].map(() => ({ name: 'return' }))];
}
