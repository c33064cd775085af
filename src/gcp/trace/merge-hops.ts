import { uniq } from 'es-toolkit';
import { indexBy } from '../../inventory/index-by.js';
import { type Hop, statusOf } from '../../trace/path.js';
import { NAT } from './internet.js';
import { ROUTE } from './route-hops.js';

/** One hop of each name for several parts of a flow. Where one part passes and another does not, it is partial. */
export function merged(parts: Hop[][]): Hop[] {
  if (parts.length === 1) return parts[0] as Hop[];
  const somePass = parts.some((hops) => statusOf(hops) !== 'denied');
  const order = ['egress firewall', ROUTE, NAT, 'firewall', 'destination'];
  return [...indexBy(parts.flat(), (hop) => hop.name).values()]
    .map((hops): Hop => {
      const worst = statusOf(hops);
      return {
        name: (hops[0] as Hop).name,
        status: worst === 'denied' && somePass ? 'partial' : worst,
        detail: uniq(hops.filter((hop) => hop.status === worst).map((hop) => hop.detail)).join('; '),
        findings: hops.flatMap((hop) => hop.findings ?? []),
        gaps: hops.flatMap((hop) => hop.gaps ?? []),
        notCovered: hops.flatMap((hop) => hop.notCovered ?? []),
      };
    })
    .sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}
