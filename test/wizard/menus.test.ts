import { expect, test } from 'vitest';
import { leadsOf, search } from '../../src/wizard/menus.js';

const options = ['pods get no name', 'pods get no address', 'the internet is out of reach'].map((label) => ({ label }));
const labelsFor = (text) => search(options, text).map(({ label }) => label);

test('an option that holds every word stands alone', () => {
  expect(labelsFor('address pods')).toEqual(['pods get no address']);
});

test('otherwise a rare word counts for more than a common one', () => {
  expect(labelsFor('my pods have no internet')[0]).toBe('the internet is out of reach');
});

test('the command in a fix by hand can be copied', () => {
  const causes = [{ fix: { advice: ['Add a node.', 'See why: kubectl describe pods'] } }];
  expect(leadsOf({ causes, unknown: [], otherwise: [] })).toMatchObject([{ value: 'kubectl describe pods' }]);
});
