import { uniq, uniqBy } from 'es-toolkit';
import type { Call } from '../../facts/balancing.js';
import type { World } from '../../facts/world.js';
import { ifKnown } from '../../inventory/unknown.js';
import { addresses, PUBLIC } from '../../net/addresses.js';
import type { Protocol } from '../../net/ports.js';
import { anyOf, listOf } from '../../text/words.js';
import { advising, denied, type Hop, type Path } from '../../trace/path.js';
import { bestFirst } from '../trace/group-fix.js';
import { coversPort, groupsNamed, permissionsOf, showGroup } from '../trace/group-rules.js';
import { publicAccessHop } from '../trace/internet.js';
import { placesOf } from '../trace/locate.js';
import { aclHop } from '../trace/network-acls.js';
import type { Place, Trip } from '../trace/place.js';
import { isFor, outside, SOMEWHERE_PUBLIC, sited } from '../trace/place.js';
import { GROUP_HOPS } from '../trace/security-groups.js';
import { locatedMembers, mergeMembers, nodesOf } from './ends.js';
import { realChecks } from './health.js';
import type { Balancer, Listener } from './model.js';

/** The security groups that a client has to pass: the load balancer's, or else those of its targets. */
interface Door {
  groupIds: string[];
  protocol: Protocol;
  port: number;
  /** Only clients on the internet arrive here. */
  isPublic?: boolean;
}

/** Whether the filters let any client in by a listener. Whom they should admit, only a named client tells. */
export function entranceOf(world: World, balancer: Balancer, listener: Listener): Call {
  const from = sited('any client', [outside('any client', SOMEWHERE_PUBLIC)]);
  const ends = { protocol: listener.protocols[0] as Protocol, port: listener.port };
  const reach = (): Path[] => {
    const doors = uniqBy(doorsOf(world, balancer, listener), ({ groupIds, port }) => `${groupIds} ${port}`);
    const nodes = balancer.internetFacing ? nodesOf(world, balancer) : [];
    const hops = [
      ...nodes.flatMap((node) => borderHops(world, { ...node, label: balancer.label }, ends)),
      ...doors.flatMap((door) => shutHop(world, balancer, door) ?? []),
    ];
    return hops.length > 0 ? [{ ...ends, from: from.label, to: balancer.label, hops }] : [];
  };
  return { from, to: { ...ends, label: balancer.label, reach } };
}

// What keeps the whole internet out of a node's subnet. What cannot be read is left to the trace of a named client.
function borderHops(world: World, to: Place, ends: Pick<Trip, 'protocol' | 'port'>): Hop[] {
  const trip = { ...ends, from: outside('the internet', PUBLIC), to };
  const acls = (['request', 'reply'] as const).flatMap((way) => ifKnown(() => aclHop(world, trip, way)) ?? []);
  const advice = admitClients(`${ends.protocol}/${ends.port}`);
  return [
    publicAccessHop(to, `the internet cannot reach ${to.label}`) ?? [],
    acls.filter(({ status }) => status === 'denied').map((hop) => advising(hop, advice)),
  ].flat();
}

function admitClients(service: string): string {
  return `Admit the clients on ${service}. For the exact rule, run this again with --set client=RANGE.`;
}

function doorsOf(world: World, balancer: Balancer, { port, protocols, pools }: Listener): Door[] {
  const protocol = protocols[0] as Protocol;
  if (balancer.groups.length > 0)
    return balancer.exemptsPrivateLink ? [] : [{ groupIds: balancer.groups, protocol, port }];
  if (!balancer.internetFacing) return [];
  // Blocked health checks are a cause of their own, and come first.
  return pools()
    .filter(
      (pool) => pool.keepsClientAddress() && !realChecks(world, balancer, pool).some((hop) => hop.findings?.length),
    )
    .flatMap((pool) => mergeMembers(world, locatedMembers(world, balancer, pool), (member) => member.port))
    .flatMap(({ endpoint, port: inner }) =>
      placesOf(world, endpoint, 'destination', [balancer.vpcId])
        .filter(({ groups }) => groups.length > 0)
        .map(({ groups }) => ({ groupIds: groups, protocol, port: inner, isPublic: true })),
    );
}

function shutHop(world: World, balancer: Balancer, door: Door): Hop | undefined {
  const { protocol, port, isPublic } = door;
  const groups = bestFirst(groupsNamed(world, balancer.vpcId, door.groupIds));
  const rules = groups
    .flatMap((group) => permissionsOf(group, 'ingress'))
    .filter((rule) => isFor(door, rule.IpProtocol) && coversPort(rule, port));
  const ranges = uniq(rules.flatMap(({ IpRanges = [] }) => IpRanges.map(({ CidrIp }) => `${CidrIp}`)));
  const admitsSome = isPublic
    ? addresses(ranges).overlaps(PUBLIC) || rules.some((rule) => rule.PrefixListIds?.length || rule.Ipv6Ranges?.length)
    : rules.length > 0;
  if (admitsSome) return undefined;
  const [names, service] = [anyOf(groups.map(showGroup)), `${protocol}/${port}`];
  return denied(GROUP_HOPS.ingress, `no rule admits a client on ${service}`, {
    code: 'security-group-ingress',
    resource: `${groups[0]?.GroupId}`,
    summary: isPublic
      ? `${balancer.label} is internet-facing and keeps client addresses, but no rule of ${names} admits a public address to its targets on ${service}.`
      : `${balancer.label} listens on ${service}, but no rule of ${names} admits anyone there.`,
    evidence: ranges.length > 0 ? [`Only ${listOf(ranges)} may connect, which is enough for the health checks.`] : [],
    propose: () => ({ advice: admitClients(service) }),
  });
}
