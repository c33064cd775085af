import { expect, test } from 'vitest';
import { CHECK, run } from './support.js';

const codes = (report) => report.causes.map(({ code }) => code);

test('each row is a finding, and rows of one resource are one cause', async () => {
  const each = { a: '[1, 2]', b: '[a, 3]' };
  const report = await run({ hypotheses: [{ ...CHECK, each, resource: 'r{{ a }}', explain: '{{ a }}-{{ b }}' }] });
  expect(report.causes).toMatchObject([
    { id: 'broken:r1', summary: '1-1', evidence: ['1-3'] },
    { id: 'broken:r2', summary: '2-2', evidence: ['2-3'] },
  ]);
});

test('a row that fails is unknown, and does not hide the others', async () => {
  const report = await run({ hypotheses: [{ ...CHECK, each: { n: '[0, 1]' }, when: '1 / n == 1' }] });
  expect(codes(report)).toEqual(['broken']);
  expect(report.unknown).toMatchObject([{ what: expect.stringContaining('division by zero') }]);
});

test('lists are joined', async () => {
  const { answers } = await run({ answers: { text: "[1, 2].map(n, ['a', string(n)].join('-')).join()" } });
  expect(answers).toEqual({ text: 'a-1a-2' });
});

test('`after`, `unless` and `causedBy` follow an earlier hypothesis', async () => {
  const hypotheses = (when) => [
    { ...CHECK, id: 'root', when },
    { ...CHECK, cause: 'follows', after: 'root', causedBy: 'root' },
    { ...CHECK, cause: 'instead', unless: 'root' },
  ];
  expect((await run({ hypotheses: hypotheses('true') })).causes).toMatchObject([
    { code: 'broken' },
    { code: 'follows', causedBy: 'broken:It-is-broken' },
  ]);
  expect(codes(await run({ hypotheses: hypotheses('false') }))).toEqual(['instead']);
});

test('a question is required only on its branch', async () => {
  const branching = {
    inputs: {
      proxied: { ask: 'Is there a proxy?', type: 'yes-no' },
      proxy: { ask: 'Which one?', oneOf: ['squid', 'envoy'], if: 'input.proxied' },
    },
    hypotheses: [{ ...CHECK, if: 'input.proxied', when: "input.proxy == 'squid'" }],
  };
  const answer = (inputs) => run(branching, { inputs });
  expect((await answer({ proxied: 'no' })).verdict).toBe('no-cause-found');
  expect((await answer({ proxied: 'yes', proxy: 'squid' })).verdict).toBe('cause-found');
  await expect(answer({ proxied: 'yes' })).rejects.toMatchObject({ next: expect.stringContaining('--set proxy=') });
  await expect(answer({ proxied: 'yes', proxy: 'sqid' })).rejects.toMatchObject({
    next: 'It must be squid or envoy.',
  });
});
