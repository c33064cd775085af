import { uniq, uniqBy } from 'es-toolkit';
import { indexBy } from '../../inventory/index-by.js';
import { attempt, type Gap, Unknown } from '../../inventory/unknown.js';
import { type Hop, type Status, statusOf, unknown } from '../../trace/path.js';

/** One list of hops for traffic that takes several ways side by side. A hop that stops only some is partial. */
export function sideBySide(ways: Hop[][]): Hop[] {
  if (ways.length === 1) return ways[0] as Hop[];
  const steps = ways
    .toSorted((a, b) => b.length - a.length)
    .flatMap((hops) =>
      hops.map((hop, at) => ({
        hop,
        key: `${hop.name} ${hops.slice(0, at).filter(({ name }) => name === hop.name).length}`,
      })),
    );
  return [...indexBy(steps, ({ key }) => key).values()].map((same) => {
    const hops = same.map(({ hop }) => hop);
    const worst = statusOf(hops);
    const stopsAll = ways.every((way) => statusOf(way) === 'denied');
    return joined(hops, worst === 'denied' && !stopsAll ? 'partial' : worst);
  });
}

/** One hop for checks that a packet passes one after another. */
export function inSeries(hops: Hop[]): Hop | undefined {
  return hops.length > 0 ? joined(hops, statusOf(hops)) : undefined;
}

/** Traces by a setting. Where it cannot be read, there is an answer only if it is the same with the setting on and off. */
export function eitherWay<T>(setting: () => boolean, trace: (isOn: boolean) => T, hopsOf: (traced: T) => Hop[]): T {
  const value = attempt(setting);
  if (!(value instanceof Unknown)) return trace(value);
  const [on, off] = [trace(true), trace(false)];
  if (outcomeOf(hopsOf(on)) === outcomeOf(hopsOf(off))) return off;
  throw value;
}

/** The hops, unless they are blocked and the doubt could overturn that. */
export function unlessDoubted(hops: Hop[], name: string, doubt: Gap | undefined): Hop[] {
  return doubt && statusOf(hops) !== 'allowed' ? [unknown(name, doubt)] : hops;
}

function outcomeOf(hops: Hop[]): string {
  const causes = hops.flatMap((hop) => hop.findings ?? []).map(({ code, resource }) => `${code} ${resource}`);
  return `${uniq([...causes, ...hops.flatMap((hop) => hop.gaps ?? []).map((gap) => gap.what)]).sort()}`;
}

function joined(hops: Hop[], status: Status): Hop {
  const telling = hops.filter((hop) => (hop.status === 'allowed') === (status === 'allowed'));
  return {
    name: (hops[0] as Hop).name,
    status,
    detail: uniq(telling.flatMap((hop) => hop.detail.split('; '))).join('; '),
    findings: status === 'allowed' ? undefined : hops.flatMap((hop) => hop.findings ?? []),
    gaps: uniqBy(
      hops.flatMap((hop) => hop.gaps ?? []),
      (gap) => gap.what,
    ),
    notCovered: uniq(hops.flatMap((hop) => hop.notCovered ?? [])),
  };
}
