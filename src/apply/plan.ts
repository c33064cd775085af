import { isEqual, uniq } from 'es-toolkit';
import { collide } from '../diagnose/prove.js';
import type { Cause, Report, ReportTarget } from '../diagnose/report.js';
import type { Session } from '../diagnose/session.js';
import type { Change } from '../fix/change.js';
import { kindOf } from '../providers.js';
import { UsageError } from '../text/usage-error.js';
import { didYouMean } from '../text/words.js';

/** The forms that declare the very resource that applying creates. */
const DECLARES = new Set(['terraform', 'cloudformation']);

/** What would be applied. Nothing has been written yet. */
export interface Plan {
  target: ReportTarget;
  /** The causes that it fixes. */
  causes: Cause[];
  steps: Step[];
  /** What a person must know before agreeing. */
  warnings: string[];
  /** Why the other causes are left as they are. */
  leftOut: string[];
}

interface Step {
  change: Change;
  resource: string;
  description: string;
  effect: string;
}

/** The proven fixes of a report, or the one of the cause with this id, code or resource. It may have no steps. */
export function planFixes({ target }: Session, report: Report, id?: string): Plan {
  const plan: Plan = { target, causes: [], steps: [], warnings: [], leftOut: [] };
  for (const cause of chosen(report.causes, id)) {
    const changes = cause.fix.changes.filter((change) => !plan.steps.some((step) => isEqual(step.change, change)));
    const objection = objectionTo(cause, changes, plan, id === undefined);
    if (objection) {
      plan.leftOut.push(`${cause.id}: ${objection}`);
      continue;
    }
    plan.causes.push(cause);
    plan.steps.push(...changes.map(stepOf));
    plan.warnings = uniq([...plan.warnings, ...warningsOf(cause)]);
  }
  return plan;
}

function chosen(causes: Cause[], id?: string): Cause[] {
  const ids = causes.map((cause) => cause.id);
  // With no cause left there is nothing to do, so that applying twice is no error.
  if (id === undefined || causes.length === 0) return causes;
  const fitting = causes.filter((cause) => [cause.id, cause.code, cause.id.slice(cause.code.length + 1)].includes(id));
  if (fitting.length === 1) return fitting;
  throw new UsageError(
    fitting.length > 1 ? `Several causes fit ${id}.` : `No cause has the id ${id}.${didYouMean(id, ids)}`,
    `Give --fix one of: ${ids.join(' ')}`,
  );
}

function objectionTo({ fix, causedBy }: Cause, changes: Change[], plan: Plan, inBulk: boolean): string | undefined {
  if (fix.changes.length === 0) return 'only a person can make its fix.';
  if (!fix.proven) return 'its fix is not proven.';
  if (causedBy && inBulk) return `it follows from ${causedBy}. Fix that, or name this one with --fix.`;
  const clashes = changes.some((change) => plan.steps.some((step) => collide(step.change, change)));
  return clashes ? 'its fix touches the same place as another. Run again afterwards.' : undefined;
}

function stepOf(change: Change): Step {
  const kind = kindOf(change);
  return { change, resource: kind.resource(change), description: kind.describe(change), effect: kind.effect(change) };
}

function warningsOf({ fix: { owner, changes, formats } }: Cause): string[] {
  const { format = 'cli' } = owner;
  const hasOwnForm = format !== 'cli' && format in formats;
  const lasting = hasOwnForm ? ` To make it last, also use the ${format} form of the fix.` : '';
  const clashes = hasOwnForm && DECLARES.has(format) && changes.some((change) => kindOf(change).creates?.(change));
  const final = changes.map((change) => kindOf(change).revert).filter((revert) => typeof revert === 'string');
  return [
    ...(owner.reverts ? [`${owner.reverts}${lasting}`] : []),
    ...(clashes
      ? [`The ${format} form fails as a duplicate while this change stands. Import the change, or undo it just before.`]
      : []),
    ...final.map((reason) => `This cannot be undone. ${reason}`),
  ];
}
