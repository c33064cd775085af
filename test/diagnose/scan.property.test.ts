import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { builtinPlaybooks } from '../../src/diagnose/builtin-playbooks.js';
import { scan } from '../../src/diagnose/scan.js';
import { openSession } from '../../src/diagnose/session.js';
import type { Report } from '../../src/index.js';
import { hasFix } from '../../src/report/phrases.js';
import { build, FLAVOURS, PLANS } from './support/clusters.js';
import { faultsOf } from './support/faults.js';
import { ODDITIES } from './support/oddities.js';

const troublesOf = ({ causes, unknown }: Report) => [
  ...causes.map(({ id, summary }) => `${id}: ${summary}`),
  ...unknown.map(({ what }) => what),
];

describe.each(FLAVOURS)('a scan of %s', { timeout: 300_000 }, (flavour) => {
  test('reports nothing on a healthy cluster', () =>
    fc.assert(
      fc.asyncProperty(PLANS[flavour], fc.subarray(Object.keys(ODDITIES[flavour])), async (plan, oddities) => {
        const cluster = build(flavour, plan);
        for (const name of oddities) ODDITIES[flavour][name](cluster);
        const session = await openSession({ replies: cluster.sample.replies() });
        const report = await scan(session, builtinPlaybooks);
        expect([...troublesOf(report), ...report.observed]).toEqual([]);
        expect(report.verdict).toBe('no-cause-found');
      }),
      { numRuns: 30, seed: 7 },
    ));

  test.for(faultsOf(flavour))('finds the one cause when %s, and its fix cures it', ([name, fault]) =>
    fc.assert(
      fc.asyncProperty(PLANS[flavour], async (plan) => {
        const cluster = build(flavour, { ...plan, ...fault.plan });
        const culprit = fault.make(cluster);
        const session = await openSession({ replies: cluster.sample.replies() });
        const report = await scan(session, builtinPlaybooks);

        const roots = report.causes.filter(({ causedBy }) => !causedBy);
        const shown = troublesOf(report).join('\n');
        expect(roots.map(({ code }) => code).join(), shown).toBe(fault.code);
        const [{ summary, evidence, fix }] = roots;
        expect([summary, ...evidence].join('\n')).toContain(culprit);
        expect(hasFix(fix), shown).toBe(true);
        if (fault.manual) return;

        expect(fix.proven, shown).toBe(true);
        // Some causes that follow last until a controller has acted, and have a fix of their own for the meantime.
        const changes = report.causes.flatMap((cause) => cause.fix.changes);
        expect(troublesOf(await scan(session.holding(changes), builtinPlaybooks)).join('\n')).toBe('');
      }),
      { numRuns: 2, seed: name.length, endOnFailure: true },
    ),
  );
});
