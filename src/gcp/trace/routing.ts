import { ifKnown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { addresses, PRIVATE, PUBLIC, showAddresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { advising, allowed, denied, type Hop, unknown, walk } from '../../trace/path.js';
import { gkeOf } from '../clusters.js';
import { forwardingRules } from '../kinds/balancers.js';
import { nameOf, pathOf, projectOf } from '../links.js';
import { GOOGLE_SOURCES, podRanges, rangesOf, visibleSubnets } from '../ranges.js';
import { internetHop, NAT } from './internet.js';
import type { Machine } from './machine.js';
import { isOwnNode } from './nodes.js';
import type { Party } from './party.js';
import { insideHop, isToInternet, peeringHop, ROUTE, wayHop } from './route-hops.js';
import { peeringsOf, type Way, waysTo } from './route-table.js';

const POD_ROUTES =
  "A routes-based cluster has one route for each node's pods, which GKE makes. See why it cannot, such as the ROUTES quota: kubectl get events -A --field-selector reason=FailedToCreateRoute";

/** From a machine to its destination: one list of hops for each way that the packets take. */
export function outboundHops(view: View, from: Party, machine: Machine, to: Party, port: number): Hop[][] {
  const receiver = to.role === 'external' ? undefined : to.machine;
  if (receiver && !isRoutedPod(view, to)) {
    if (receiver.network === machine.network) return [[insideHop(machine)]];
    const peering = peeringsOf(view, machine.network).find(({ network }) => pathOf(network) === receiver.network);
    if (peering) return [[peeringHop(view, machine.network, peering.name)]];
  }
  const ways = waysTo(view, machine, to.addresses);
  const toPods = ways.filter((way) => leadsToPod(view, way, to));
  // Of a whole pod range, only the blocks that nodes hold have a route.
  const isWholeRange = toPods.length > 0 && podRanges(view).some((range) => to.addresses.covers(addresses(range)));
  return (isWholeRange ? toPods : ways).map((way) => {
    if (toPods.includes(way)) return [insideHop(machine)];
    const hop = wayHop(view, machine, way, `for ${from.label}`);
    if (isRoutedPod(view, to)) return [advising(hop, POD_ROUTES)];
    if (isToInternet(way))
      return [hop, ...walk([NAT, () => internetHop(view, { ...from, machine }, way.destinations, port)])];
    return hop.status === 'allowed' ? [hop, ...farEndHops(machine, way, receiver)] : [hop];
  });
}

/** To a machine from a source that is none: the packet gets in if its reply has a way back. */
export function inboundHops(view: View, from: Party, to: Party, machine: Machine): Hop[][] {
  if (GOOGLE_SOURCES.covers(from.addresses)) return [[allowed(ROUTE, "Google's own routes into the network")]];
  const isPrivate = PRIVATE.covers(from.addresses);
  if (!isPrivate && to.role === 'balancer') return [[allowed(ROUTE, "the load balancer's own routes")]];
  if (addresses(visibleSubnets(view, machine.network).flatMap(rangesOf)).covers(from.addresses))
    return [[insideHop(machine)]];
  // "Anywhere" means the internet, and not also every private range that happens to have no route.
  const sources = isPrivate ? from.addresses : from.addresses.intersect(PUBLIC);
  return waysTo(view, machine, sources).map((way) => {
    const hop = wayHop(view, machine, way, `for the replies of ${to.label}`);
    return isToInternet(way) && (!machine.external || to.role === 'alias') ? [noAddressHop(from, to, machine)] : [hop];
  });
}

// A routes-based cluster has no alias ranges: each node's pods are reached by a static route to that node.
function isRoutedPod(view: View, { role, machine }: Party): boolean {
  return role === 'alias' && isOwnNode(view, machine) && !ifKnown(() => gkeOf(view))?.ipAllocationPolicy?.useIpAliases;
}

function leadsToPod(view: View, { route }: Way, to: Party): boolean {
  return isRoutedPod(view, to) && nameOf(route?.nextHopInstance).startsWith('gke-');
}

function farEndHops({ network }: Machine, { route, destinations }: Way, receiver: Machine | undefined): Hop[] {
  const shown = showAddresses(destinations);
  if (route?.nextHopPeering?.startsWith('servicenetworking'))
    return [allowed('firewall', 'a service that Google manages', `The settings of the managed service at ${shown}.`)];
  const what = receiver
    ? `${shown} is routed to another network than that of ${receiver.name}, ${nameOf(receiver.network)}.`
    : `No VM that could be read has the address ${shown}, so the rules at that end are not evaluated.`;
  const settle = route?.nextHopPeering
    ? `Trace it in the project behind peering ${route.nextHopPeering}, with --project.`
    : `If it is a load balancer, trace to its Service. Look for it in: ${shell(forwardingRules.command(`projects/${projectOf(network)}`))}`;
  return [unknown('destination', { what, settle })];
}

function noAddressHop(from: Party, to: Party, machine: Machine): Hop {
  return denied(ROUTE, 'no external address', {
    code: 'no-public-address',
    resource: to.role === 'alias' ? to.label : machine.name,
    summary: `${from.label} is on the internet, and there is no external address on ${to.label}.`,
    evidence: machine.external ? [] : ['Cloud NAT carries only connections that start inside the network.'],
    propose: () => ({ advice: 'Put a load balancer in front of it, or connect from inside the network.' }),
  });
}
