import { describe, expect, test } from 'vitest';
import { builtinPlaybooks } from '../../src/diagnose/builtin-playbooks.js';
import { diagnose } from '../../src/index.js';
import { matchError } from '../../src/playbook/match-error.js';
import { hasFix } from '../../src/report/phrases.js';
import { incidents } from '../../src/sample/incidents/index.js';

test('every playbook has one incident', () => {
  expect(incidents.map(({ playbook }) => playbook).sort()).toEqual(builtinPlaybooks.map(({ id }) => id).sort());
});

describe.each(incidents)('$playbook', ({ playbook, error, answers, cause, replies }) => {
  test(`finds ${cause}, with a fix and nothing unknown`, async () => {
    const { causes, unknown } = await diagnose({ playbook, error, inputs: answers, replies: replies() });
    expect(causes[0]?.code).toBe(cause);
    expect(hasFix(causes[0].fix)).toBe(true);
    expect(causes[0].fix.proven || causes[0].fix.changes.length === 0).toBe(true);
    expect(unknown).toEqual([]);
  });

  if (error)
    test('its error picks its playbook', () => {
      expect(matchError(error, builtinPlaybooks)[0]?.playbook.id).toBe(playbook);
    });
});
