import type { Cause } from './report.js';
import { causeIdOf, type Outcome } from './run.js';

/**
 * One playbook may see a dropped packet, and another the mistake that leads to it. So a blocker follows from another
 * symptom's cause if that one's fix, tried on a copy, removes it too.
 */
export function linkCauses(
  causes: Cause[],
  outcomes: Outcome[],
  rerun: (blocker: Cause, fixed: Cause) => Promise<Outcome[]>,
): Promise<Cause[]> {
  const blockers = idsOf(outcomes.filter(({ paths }) => paths.length > 0));
  const mistakes = causes.filter(({ id, causedBy, fix }) => !blockers.has(id) && !causedBy && fix.proven);
  return Promise.all(
    causes.map(async (cause) => {
      if (cause.causedBy || !blockers.has(cause.id)) return cause;
      const foreign = mistakes.filter(({ symptoms }) => !symptoms.some((id) => cause.symptoms.includes(id)));
      for (const mistake of foreign)
        if (!idsOf(await rerun(cause, mistake)).has(cause.id)) return { ...cause, causedBy: mistake.id };
      return cause;
    }),
  );
}

function idsOf(outcomes: Outcome[]): Set<string> {
  return new Set(outcomes.flatMap(({ findings }) => findings.map(causeIdOf)));
}
