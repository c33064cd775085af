import type { Proposal } from '../../fix/change.js';
import type { View } from '../../inventory/view.js';
import { type Addresses, PUBLIC, showAddresses, toCidrs } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { allowed, denied, type Hop, unknown } from '../../trace/path.js';
import type { RouteChange } from '../changes/types.js';
import { networks } from '../kinds/network.js';
import { nameOf } from '../links.js';
import { CONNECTIVITY_TEST } from './firewall/policy-rules.js';
import { nodeTagOf, type Vantage } from './machine.js';
import { nameFor } from './naming.js';
import { checkTableIsWhole, type Entry, peeringsOf, routeMisses, type Way } from './route-table.js';

export const ROUTE = 'route';

/** Whether the way leads out through the internet gateway, which drops what has a private destination. */
export function isToInternet({ route, destinations }: Way): boolean {
  return route?.nextHopGateway !== undefined && PUBLIC.overlaps(destinations);
}

/** The verdict on one way out of a network. `purpose` ends a sentence: "for pod shop/web-0". */
export function wayHop(view: View, vantage: Vantage, way: Way, purpose: string): Hop {
  const { route } = way;
  if (route?.nextHopNetwork) return insideHop(vantage);
  if (route?.nextHopPeering) return peeringHop(view, vantage.network, route.nextHopPeering);
  if (route && isToInternet(way)) return allowed(ROUTE, `${route.name} leads to the internet gateway`);
  return route && !route.nextHopGateway ? beyondHop(route) : noRouteHop(view, vantage, way, purpose);
}

export function insideHop({ network }: Pick<Vantage, 'network'>): Hop {
  return allowed(ROUTE, `inside network ${nameOf(network)}`);
}

export function peeringHop(view: View, network: string, name: string, consequence = ''): Hop {
  const peering = peeringsOf(view, network).find((own) => own.name === name);
  if (peering?.state === 'ACTIVE') return allowed(ROUTE, `peering ${name} of network ${nameOf(network)}`);
  const state = peering ? `is ${peering.state ?? 'not active'}` : 'no longer exists';
  const advice = name.startsWith('gke-')
    ? 'Only GKE can make this peering: ask Google Cloud support to restore it, or recreate the cluster.'
    : 'A peering is active only while both networks have it. Create it again from the other network.';
  return denied(ROUTE, `peering ${name} ${state}`, {
    code: 'route',
    resource: name,
    summary: `Peering ${name} of network ${nameOf(network)} ${state}${consequence}.`,
    evidence: peering?.stateDetails ? [peering.stateDetails] : [],
    propose: () => ({ advice: `${advice} See the peerings with: ${shell(networks.command(network))}` }),
  });
}

function beyondHop(route: Entry): Hop {
  const { nextHopInstance, nextHopIlb, nextHopVpnTunnel, nextHopHub, nextHopIp } = route;
  const next = Object.entries({
    'VPN tunnel': nextHopVpnTunnel,
    instance: nextHopInstance,
    'load balancer': nextHopIlb,
    hub: nextHopHub,
    address: nextHopIp,
  }).find(([, link]) => link);
  return unknown(ROUTE, {
    what: `Route ${route.name} hands ${route.destRange} to ${next ? `${next[0]} ${nameOf(next[1])}` : 'another network'}, and the path beyond it is not evaluated.`,
    settle: `Check the rules and routes there. ${CONNECTIVITY_TEST}`,
  });
}

function noRouteHop(view: View, vantage: Vantage, { route, destinations }: Way, purpose: string): Hop {
  checkTableIsWhole(view, vantage, destinations);
  const [network, shown] = [nameOf(vantage.network), showAddresses(destinations)];
  const isPublic = PUBLIC.covers(destinations);
  const fallback = route ? [`Only ${route.name} matches, and the internet gateway drops private addresses.`] : [];
  const idle = (isPublic ? [] : peeringsOf(view, vantage.network))
    .filter(({ state }) => state !== 'ACTIVE')
    .map(({ name, state }) => `Peering ${name} is ${state ?? 'not active'}, so it brings no routes.`);
  return denied(ROUTE, `no route to ${shown}`, {
    code: 'route',
    resource: `${network}/${isPublic ? 'internet' : shown}`,
    summary: `Network ${network} has no route to ${shown} ${purpose}.`,
    evidence: [...routeMisses(view, vantage, destinations), ...idle, ...fallback],
    propose: () =>
      isPublic
        ? internetRoutes(vantage, destinations)
        : {
            advice: `Connect network ${network} to the network that holds ${shown}, by a direct peering or a VPN. A peer's own peers are out of reach.`,
          },
  });
}

// Not a default route: a network without one is usually locked down on purpose.
function internetRoutes(vantage: Vantage, destinations: Addresses): Proposal {
  const { network } = vantage;
  const tag = nodeTagOf(vantage);
  const changes = toCidrs(destinations).map((destination): RouteChange => {
    const content = { network, destination, ...(tag && { tags: [tag] }) };
    return { type: 'gcp.route', name: nameFor('route', content), ...content };
  });
  return { changes, advice: 'If these machines should reach the whole internet, restore the default route instead.' };
}
