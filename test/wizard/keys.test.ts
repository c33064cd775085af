import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readKeys } from '../../src/wizard/keys.js';
import { KEY, keyboard, marked } from './drive.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Numbers among the chunks are pauses in milliseconds. */
function keysOf(...chunks) {
  const keys = [];
  const input = keyboard();
  const stop = readKeys(input, ({ name, text }) => keys.push(text ?? `<${name}>`));
  for (const chunk of [...chunks, 5000]) {
    if (typeof chunk === 'number') vi.advanceTimersByTime(chunk);
    else input.emit('data', chunk);
  }
  stop();
  return keys;
}

test.each([
  ['typed keys', ['a', 50, 'b', 50, KEY.enter], ['a', 'b', '<return>']],
  ['named keys', [KEY.up, KEY.tab, KEY.backspace], ['<up>', '<tab>', '<backspace>']],
  ['a marked paste', [marked('one\r\ntwo\r')], ['one\ntwo\n']],
  ['a marked paste in slow pieces', ['\u001B[200~one\r', 900, '\r', 900, 'two\u001B[2', '01~'], ['one\n\ntwo']],
  ['Enter straight after a marked paste', [`${marked('one')}\r`], ['one', '<return>']],
  ['a paste whose end mark is lost', ['\u001B[200~one\r', 3000, KEY.enter], ['one\n', '<return>']],
  ['an unmarked paste', ['one two\rthree\r'], ['one two\nthree\n']],
  ['an unmarked paste cut at its line ends', ['one', 20, '\r', 20, 'two', 20, '\r'], ['one\ntwo\n']],
  ['an unmarked paste in slow pieces', ['Error:\r', 500, 'it broke\r'], ['Error:\n', 'it broke\n']],
  ['a paste with tabs and colours', ['a\t\u001B[1;31mb\u001B[0m\rc'], ['a b\nc']],
  ['a word and Enter in one piece', ['10.0.0.0/8\r'], ['10.0.0.0/8', '<return>']],
  ['Ctrl-C in the middle of a paste', ['\u001B[200~one', KEY.ctrlC], ['<ctrl+c>', 'one']],
])('%s', (_name, chunks, keys) => {
  expect(keysOf(...chunks)).toEqual(keys);
});

test('the keyboard is raw only while it is read', () => {
  const input = keyboard();
  const stop = readKeys(input, () => {});
  expect(input.isRaw).toBe(true);
  stop();
  expect(input.isRaw).toBe(false);
});
