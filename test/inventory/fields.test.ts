import { expect, test } from 'vitest';
import { Flags, keep } from '../../src/inventory/fields.js';

test('a flag that is kept keeps its value, and no other word', () => {
  const words = ['run', '--name', 'shop', '--token', 'secret', '--name=a', 'secret', '--name', '--key=secret'];
  expect(keep(words, new Flags(/^--name(=|$)/))).toEqual(['--name', 'shop', '--name=a', '--name']);
});
