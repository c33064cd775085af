import { describe, expect, test } from 'vitest';
import { applyPlan } from '../../src/apply/apply.js';
import { planFixes } from '../../src/apply/plan.js';
import { builtinPlaybooks } from '../../src/diagnose/builtin-playbooks.js';
import { examine } from '../../src/diagnose/examine.js';
import { caseOf } from '../../src/diagnose/request.js';
import { openSession } from '../../src/diagnose/session.js';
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

  test('its fix is applied to the copy and verified', async () => {
    const current = await caseOf({ playbook, error, inputs: answers }, builtinPlaybooks);
    const session = await openSession({ replies: replies() });
    const report = await examine(session, current);
    const plan = planFixes(session, report, report.causes[0].id);
    const { applied } = await applyPlan(session, plan, report, (copy) => examine(copy, current));
    expect(applied.state).toBe('verified');
  });

  if (error)
    test('its error picks its playbook', () => {
      expect(matchError(error, builtinPlaybooks)[0]?.playbook.id).toBe(playbook);
    });
});
