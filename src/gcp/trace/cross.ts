import { mapTogether, together } from '../../inventory/pending.js';
import { attempt, Unknown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { type Addresses, ANYWHERE, addresses, PRIVATE } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { type Flow, onSameNode } from '../../trace/endpoint.js';
import { allowed, type Hop, statusOf, unknown, walk } from '../../trace/path.js';
import { gkeOf } from '../clusters.js';
import { privateEndpointHops } from '../control-plane/private-endpoint.js';
import { prefetch } from '../prefetch.js';
import { METADATA_SERVER } from '../ranges.js';
import { firewallHop, type Leg } from './firewall/hop.js';
import { publicAddressesOf } from './internet.js';
import { isRunning } from './machine.js';
import { keptTowards, masqueraded, prefetchMasquerading, USUALLY_KEPT } from './masquerade.js';
import { merged } from './merge-hops.js';
import { isOwnNode } from './nodes.js';
import { allInstances, type Party, partiesOf } from './party.js';
import { ROUTE } from './route-hops.js';
import { inboundHops, outboundHops } from './routing.js';

const LINK_LOCAL = addresses('169.254.0.0/16');

/** The VPC's hops for a flow. */
export function cross(view: View, flow: Flow): Hop[] {
  prefetch(view);
  if (flow.from.pod) prefetchMasquerading(view);
  if (flow.to.addresses.equals(addresses(METADATA_SERVER)))
    return [allowed('firewall', 'no rule applies to the metadata server')];
  if (LINK_LOCAL.covers(flow.to.addresses) || (onSameNode(flow) && !isShownToVpc(view, flow))) return [STAYS];
  const [senders, receivers] = together(
    () => partiesOf(view, flow.from, 'from'),
    () => partiesOf(view, flow.to, 'to'),
  );
  const { protocol, port } = flow;
  const legs = senders.flatMap((from) => receivers.map((to) => ({ from, to, protocol, port })));
  return merged(mapTogether(legs, (leg) => (isToItself(leg) ? [STAYS] : sentHops(view, leg))));
}

const STAYS = allowed('firewall', 'the packet never leaves the machine');

function isShownToVpc(view: View, { from, to }: Flow): boolean {
  const isBetweenPods = [from, to].every(({ pod }) => pod && !pod.hostNetwork) && !from.addresses.equals(to.addresses);
  return isBetweenPods && gkeOf(view).networkConfig?.enableIntraNodeVisibility === true;
}

// Between a machine's own address and itself or its pods. Merged endpoints have addresses of other machines too.
function isToItself({ from, to }: Leg): boolean {
  const { machine } = from;
  if (!machine || machine !== to.machine || (from.role !== 'primary' && to.role !== 'primary')) return false;
  return [from, to].every(
    (party) =>
      machine.aliases.covers(party.addresses) ||
      (party.addresses.size === 1 && machine.primary.covers(party.addresses)),
  );
}

// A pod's source address depends on the destination. If the setting cannot be read, it may still make no difference.
function sentHops(view: View, leg: Leg): Hop[] {
  if (leg.from.role !== 'alias' || !isOwnNode(view, leg.from.machine)) return wireHops(view, leg);
  const sent = (kept: Addresses): Hop[] => {
    const { from, to } = leg;
    const [plain, hidden] = [to.addresses.intersect(kept), to.addresses.subtract(kept)];
    const legs = [
      ...(plain.isEmpty ? [] : [{ ...leg, to: { ...to, addresses: plain } }]),
      ...(hidden.isEmpty ? [] : [{ ...leg, from: masqueraded(view, from), to: { ...to, addresses: hidden } }]),
    ];
    return merged(mapTogether(legs, (part) => wireHops(view, part)));
  };
  const kept = attempt(() => keptTowards(view));
  if (!(kept instanceof Unknown)) return sent(kept);
  const outcomes = mapTogether([ANYWHERE, RangeSet.empty], (each) => statusOf(sent(each)));
  return outcomes[0] === outcomes[1] ? sent(USUALLY_KEPT) : [unknown('masquerade', kept.gap)];
}

function wireHops(view: View, leg: Leg): Hop[] {
  const { from, to } = leg;
  const [sender, receiver] = [from.machine, to.machine];
  const stopped = [sender, receiver].find((machine) => machine && !isRunning(machine));
  if (stopped) {
    const what = `VM ${stopped.name} is ${stopped.status}, so it neither sends nor answers.`;
    return [unknown('machine', { what, settle: 'Start it, and run again.' })];
  }
  if (!sender && !receiver && to.role !== 'control-plane') throw unplaced(view, leg);
  const hops = walk(
    ['egress firewall', () => sender && firewallHop(view, leg, sender, 'EGRESS')],
    [ROUTE, () => routeHops(view, leg)],
    ['firewall', () => ingressHop(view, leg)],
  );
  if (from.role !== 'unplaced' || !PRIVATE.covers(from.addresses)) return hops;
  const unseen = `The egress rules at ${from.label}, where no VM could be seen.`;
  return hops.map((hop) => ({ ...hop, notCovered: [...(hop.notCovered ?? []), unseen] }));
}

function routeHops(view: View, { from, to, port }: Leg): Hop[] {
  if (to.role === 'control-plane') return privateEndpointHops(view, from);
  if (from.machine) return merged(outboundHops(view, from, from.machine, to, port));
  // The control plane's own approach has checked its peering.
  return to.machine && from.role !== 'control-plane' ? merged(inboundHops(view, from, to, to.machine)) : [];
}

// Ingress is judged after NAT: at the receiver's internal address, from the sender's public one.
function ingressHop(view: View, leg: Leg): Hop | undefined {
  const { from, to } = leg;
  if (!to.machine) return undefined;
  if (to.role !== 'external') return firewallHop(view, leg, to.machine, 'INGRESS');
  const seen = from.machine ? publicAddressesOf(view, { ...from, machine: from.machine }) : from.addresses;
  if (!seen) return undefined;
  const outsider: Party = { label: from.label, addresses: seen, role: 'unplaced' };
  return firewallHop(
    view,
    { ...leg, from: outsider, to: { ...to, addresses: to.machine.primary } },
    to.machine,
    'INGRESS',
  );
}

function unplaced(view: View, { from, to }: Leg): Unknown {
  return new Unknown({
    what: `Neither ${from.label} nor ${to.label} is a VM or a pod that could be read, so no network's rules are known to apply.`,
    settle:
      allInstances(view).gap?.settle ??
      'Name one end as instance/NAME, node/NAME or pod/NS/NAME, or its project with --project.',
  });
}
