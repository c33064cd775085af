import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EMPTY_FIELD, edit, textOf } from '../../src/wizard/ink/field.js';
import { fold } from '../../src/wizard/ink/lines.js';
import { RUNS_ON } from '../../src/wizard/ink/screen.js';

test.each([
  [['ac', '<left', 'b'], 'abc'],
  [['ab', '<ctrl+a', '<right', '<delete', '<ctrl+e', 'c'], 'ac'],
  [['a🙂', '<backspace'], 'a'],
  [['one two ', '<ctrl+w'], 'one'],
  [['one two', '<left', '<ctrl+u'], 'o'],
  [['one\ntwo', '<backspace'], ''],
])('the keys %j leave "%s"', (keys, text) => {
  const pressed = keys.map((key) => (key[0] === '<' ? { name: key.slice(1) } : { name: 'text', text: key }));
  expect(textOf(pressed.reduce(edit, EMPTY_FIELD))).toBe(text);
});

test('a folded command keeps every character, in rows that the terminal fills exactly', () => {
  const line = fc.string({ unit: fc.constantFrom('a', '-', ' ', ' ', "'"), maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(line, fc.integer({ min: 5, max: 40 }), (command, width) => {
      const rows = fold(command, width).map((row) => row.replace(RUNS_ON, ''));
      expect(rows.join('')).toBe(command);
      expect(rows.slice(0, -1).every((row) => row.length === width)).toBe(true);
      expect(rows.at(-1).length).toBeLessThanOrEqual(width);
    }),
    { seed: 4, numRuns: 500 },
  );
});
