import type { BalancerRequest, Route } from '../../facts/balancing.js';
import type { World } from '../../facts/world.js';
import { mapTogether } from '../../inventory/pending.js';
import { clusterOf } from '../../inventory/view.js';
import { routedPort } from '../../kubernetes/balancing/routes.js';
import { ownerOf } from '../../kubernetes/owners.js';
import { addresses, PRIVATE, toCidrs } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import type { Endpoint } from '../../trace/endpoint.js';
import type { CauseCode } from '../../trace/finding.js';
import { allowed, denied, type Hop, type Target } from '../../trace/path.js';
import type { ForwardingRule } from '../kinds/balancers.js';
import { regionOf } from '../links.js';
import { partiesOf } from '../trace/party.js';
import { nodesAs, sourceRangesOf } from './clients.js';

const FRONT = 'load balancer';

/** An Ingress's address. No firewall stands in front of Google's proxies; their own calls are the pools' flows. */
export function proxyFront(world: World, request: BalancerRequest, address: string): Target {
  const dialled = { protocol: 'tcp', port: 80 } as const;
  const label = `${request.label} at ${address}`;
  const hopFor = (from: Endpoint): Hop =>
    refusal(world, from, address, request.key, true) ??
    allowed(FRONT, 'its proxies take any client', 'Cloud Armor policies, and the way of a client to a proxy.');
  return { label, ...dialled, reach: (from) => [{ from: from.label, to: label, ...dialled, hops: [hopFor(from)] }] };
}

/** A Service's address. The client's packets come to the nodes as they were sent. */
export function passthroughFront(world: World, rule: ForwardingRule, route: Route): Target {
  const { IPAddress: address = '', allowGlobalAccess = false } = rule;
  const dialled = { protocol: route.protocol, port: route.port as number };
  const label = `Service ${route.service} at ${address}`;
  return {
    label,
    ...dialled,
    reach(from) {
      const stop = refusal(world, from, address, route.service, allowGlobalAccess) ?? unlisted(world, from, route);
      if (stop) return [{ from: from.label, to: label, ...dialled, hops: [stop] }];
      return mapTogether(nodesAs(world, address), (to) => ({
        from: from.label,
        to: to.label,
        ...dialled,
        hops: world.connect({ from, to, ...dialled }),
      }));
    },
  };
}

/** An internal load balancer serves private clients, and by default those of its own region. */
function refusal(world: World, from: Endpoint, address: string, key: string, anyRegion: boolean): Hop | undefined {
  if (!PRIVATE.covers(addresses(address))) return undefined;
  const stop = (code: CauseCode, why: string, advice: string): Hop =>
    denied(FRONT, 'it is internal', {
      code,
      resource: key,
      summary: `The load balancer of ${key} is internal, at ${address}, and ${from.label} ${why}.`,
      evidence: [],
      propose: () => ({ advice }),
    });
  if (!PRIVATE.overlaps(from.addresses))
    return stop(
      'no-public-address',
      'is on the internet',
      'Call it over a VPN, or create it again as an external one.',
    );
  const region = anyRegion ? undefined : partiesOf(world, from, 'from')[0]?.machine?.region;
  if (!region || region === regionOf(clusterOf(world).location)) return undefined;
  const annotation = 'networking.gke.io/internal-load-balancer-allow-global-access=true';
  const [namespace, name] = key.split('/');
  return stop(
    'route',
    `is in another region, ${region}`,
    `Turn on global access: ${shell('kubectl', 'annotate', '-n', namespace, `service/${name}`, annotation)}`,
  );
}

// Nodes enforce the list too, so a firewall rule of one's own would not help.
function unlisted(world: World, from: Endpoint, route: Route): Hop | undefined {
  const service = routedPort(world, route)?.service;
  const listed = sourceRangesOf(service);
  const left = from.addresses.subtract(addresses(listed));
  if (!service || listed.length === 0 || left.isEmpty) return undefined;
  const patch = JSON.stringify({ spec: { loadBalancerSourceRanges: [...listed, ...toCidrs(left)] } });
  const { namespace, name } = service.metadata ?? {};
  return denied('firewall', `loadBalancerSourceRanges holds ${listOf(listed)} only`, {
    code: 'firewall-ingress',
    resource: route.service,
    summary: `Service ${route.service} admits only ${listOf(listed)} on ${route.protocol}/${route.port}, by its loadBalancerSourceRanges, and so not ${from.label}.`,
    evidence: [],
    propose: () => ({
      advice: 'Add the client to that list. GKE writes its firewall rule from it, and the nodes enforce it too.',
      formats: { kubectl: shell('kubectl', '-n', namespace, 'patch', 'service', name, '--type=merge', '-p', patch) },
      owner: ownerOf(service),
    }),
  });
}
