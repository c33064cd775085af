import { isEqual, uniqBy } from 'es-toolkit';
import type { World } from '../facts/world.js';
import type { Change, Proposal } from '../fix/change.js';
import { mapTogether, settle } from '../inventory/pending.js';
import { attempt, Unknown } from '../inventory/unknown.js';
import { kindOf } from '../providers.js';
import type { Finding } from '../trace/finding.js';
import { causeIdOf, type Outcome } from './run.js';
import { simulate } from './session.js';

const MOST_ROUNDS = 24;

export interface Proof {
  proven: boolean;
  changes: Change[];
  proposals: Proposal[];
}

/**
 * Builds a cause's fix on a copy of the world. Proposals that claim the same place wait for the next round, in which
 * they see the earlier ones. It is proven when the cause is gone and no cause or unknown has appeared.
 */
export async function prove(
  id: string,
  world: World,
  before: Outcome[],
  rerun: (copy: World) => Promise<Outcome[]>,
): Promise<Proof> {
  const changes: Change[] = [];
  const proposals: Proposal[] = [];
  let outcomes = before;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const findings = outcomes.flatMap((outcome) => outcome.findings).filter((finding) => causeIdOf(finding) === id);
    // Advice that came with no change was for a sighting that the changes have mended too.
    if (findings.length === 0)
      return { changes, proposals: proposals.filter((one) => one.changes?.length), proven: !hasNews(before, outcomes) };

    const known = changes.length;
    for (const proposal of await settle(() =>
      mapTogether(
        uniqBy(findings, ({ summary }) => summary),
        proposalOf,
      ),
    )) {
      const fresh = (proposal.changes ?? []).filter((change) => !changes.some((other) => isEqual(change, other)));
      if (fresh.some((change) => changes.slice(known).some((other) => collide(change, other)))) continue;
      changes.push(...fresh);
      proposals.push(proposal);
    }
    if (changes.length === known) break;
    outcomes = await rerun(simulate(world, changes));
  }
  return { changes, proposals, proven: false };
}

function proposalOf(finding: Finding): Proposal {
  const proposal = attempt(() => finding.propose?.() ?? {});
  return proposal instanceof Unknown
    ? { advice: `No fix could be worked out. ${proposal.gap.what} ${proposal.gap.settle}` }
    : proposal;
}

/** Whether two changes claim the same place. */
export function collide(a: Change, b: Change): boolean {
  const { slot } = kindOf(a);
  return a.type === b.type && slot !== undefined && slot(a) === slot(b);
}

function hasNews(before: Outcome[], after: Outcome[]): boolean {
  const troubles = (outcomes: Outcome[]): string[] =>
    outcomes.flatMap(({ findings, gaps }) => [...findings.map(causeIdOf), ...gaps.map((gap) => gap.what)]);
  const known = new Set(troubles(before));
  return troubles(after).some((trouble) => !known.has(trouble));
}
