import { uniqBy } from 'es-toolkit';
import { settle } from '../inventory/pending.js';
import { attempt, type Gap, ifKnown, Unknown } from '../inventory/unknown.js';
import type { Program } from '../playbook/compile.js';
import type { Check, Observation } from '../playbook/compile-hypothesis.js';
import type { Bindings } from '../playbook/expression.js';
import { countOf } from '../text/words.js';
import type { Finding } from '../trace/finding.js';
import type { Path } from '../trace/path.js';
import type { CheckState, Listener } from './events.js';

/** What came of one hypothesis. */
export interface Outcome {
  playbook: string;
  title: string;
  state: Exclude<CheckState, 'pending'>;
  reason?: string;
  findings: Finding[];
  gaps: Gap[];
  paths: Path[];
  /** The finding that these follow from. */
  causedBy?: Finding;
}

/** Tests every hypothesis at once, except that one waits for the earlier ones that it names. */
export function runChecks(program: Program, bindings: Bindings, emit?: Listener): Promise<Outcome[]> {
  const byId = new Map<string | undefined, Promise<Outcome>>();
  const earlier = async (id?: string): Promise<Outcome | undefined> => (id === undefined ? undefined : byId.get(id));

  const test = async (check: Check, key: string): Promise<Outcome> => {
    const { title, after, unless, causedBy } = check.hypothesis;
    emit?.({ type: 'check', key, title, state: 'pending' });
    const [needed, excluding] = await Promise.all([earlier(after), earlier(unless)]);
    const skipped = (needed && needed.state !== 'found') || excluding?.state === 'found';
    const result = skipped ? SKIPPED : await settle(() => evaluate(check, bindings));
    emit?.({ type: 'check', key, title, state: result.state, reason: result.reason });
    return { playbook: program.playbook.id, title, ...result, causedBy: (await earlier(causedBy))?.findings[0] };
  };

  return Promise.all(
    program.checks.map((check, index) => {
      const outcome = test(check, `${program.playbook.id}/${index}`);
      byId.set(check.hypothesis.id, outcome);
      return outcome;
    }),
  );
}

export function causeIdOf({ code, resource }: Finding): string {
  return `${code}:${resource.replace(/\s+/g, '-')}`;
}

type Result = Omit<Outcome, 'playbook' | 'title'>;

const SKIPPED: Result = { state: 'skipped', findings: [], gaps: [], paths: [] };

function evaluate(check: Check, bindings: Bindings): Result {
  const applies = attempt(() => check.applies(bindings));
  if (applies === false) return SKIPPED;
  const seen: Observation[] = applies instanceof Unknown ? [{ gap: applies.gap }] : check.observe(bindings);

  const paths = seen.flatMap((row) => ('path' in row ? row.path : []));
  const hops = paths.flatMap((path) => path.hops);
  const findings = [
    ...seen.flatMap((row) => ('finding' in row ? row.finding : [])),
    ...hops.flatMap((hop) => hop.findings ?? []),
  ];
  const gaps = uniqBy(
    [...seen.flatMap((row) => ('gap' in row ? row.gap : [])), ...hops.flatMap((hop) => hop.gaps ?? [])],
    (gap) => gap.what,
  );
  const details = { findings, gaps, paths };
  if (findings[0]) return { ...details, state: 'found', reason: findings[0].summary };
  if (gaps[0]) return { ...details, state: 'unknown', reason: gaps[0].what };
  // A doubt that does not arise rules nothing out.
  if ('unknown' in check.hypothesis) return SKIPPED;
  return { ...details, state: 'ruled-out', reason: whyRuledOut(check, bindings, seen.length, paths.length) };
}

function whyRuledOut(check: Check, bindings: Bindings, rows: number, paths: number): string {
  // Where every row is a fault, it is the lack of rows that rules it out.
  if (rows === 0 && check.hypothesis.when !== 'true') return 'There is nothing of the kind to check.';
  const written = ifKnown(() => check.ruledOut?.(bindings));
  return written ?? (paths > 0 ? `${countOf(paths, 'path')} traced, and open.` : `${rows} checked.`);
}
