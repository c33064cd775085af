import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HclBlock, hclBlock } from '../../src/text/hcl.js';
import { inert } from '../../src/text/inert.js';
import { comment, shell } from '../../src/text/shell.js';

test('a real shell gets every word back as it was', async () => {
  const unit = fc.constantFrom(...'a \'"`$\\!*?~#;&|<>(){}[]\n\t=é');
  const words = fc.sample(fc.string({ unit, maxLength: 8 }), { seed: 5, numRuns: 300 });
  const { stdout } = await execa('sh', ['-c', shell('printf', '%s\\0', words)], { stripFinalNewline: false });
  expect(stdout.split('\0').slice(0, -1)).toEqual(words);
});

test('a line break does not end a comment', () => {
  expect(comment('one\nrm -rf x').split('\n')).toEqual(['# one', '# rm -rf x']);
});

test('HCL strings open no template', () => {
  const block = hclBlock(['resource', 'thing', 'a'], {
    name: ['$', '{file("x")} %{if}'].join(''),
    on: true,
    allow: new HclBlock({ ports: ['53'] }),
  });
  expect(block.split('\n')).toEqual([
    'resource "thing" "a" {',
    ['  name = "$$', '{file(\\"x\\")} %%{if}"'].join(''),
    '  on   = true',
    '',
    '  allow {',
    '    ports = ["53"]',
    '  }',
    '}',
  ]);
});

test('nothing that a terminal would act on is left in inert text', () => {
  expect(inert('\u001b[2Jred\u001b]52;c;eA==\u0007 \u009b1m\u202eé\r\nnext')).toBe('red  é\nnext');
});
