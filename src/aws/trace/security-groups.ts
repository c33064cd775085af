import type { NetworkInterface, SecurityGroup } from '@aws-sdk/client-ec2';
import { indexBy } from '../../inventory/index-by.js';
import { mapTogether } from '../../inventory/pending.js';
import { ifKnown, Unknown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { type Packets, touches } from '../../net/packets.js';
import { anyOf, listOf } from '../../text/words.js';
import { packetsOf } from '../../trace/endpoint.js';
import { hopOf, judge } from '../../trace/filter.js';
import type { Finding } from '../../trace/finding.js';
import { nearMisses } from '../../trace/near-miss.js';
import type { Hop } from '../../trace/path.js';
import { networkInterfaces, securityGroups } from '../kinds/network.js';
import { bestFirst, proposeGroupRule } from './group-fix.js';
import { coversPort, type GroupRule, groupsNamed, permissionsOf, rulesOf, showGroup } from './group-rules.js';
import { groupsOf } from './holders.js';
import { type Direction, showPart, showService, type Trip } from './place.js';

export const GROUP_HOPS = { ingress: 'security group', egress: 'egress group' };

const NOTHING: GroupRule = { name: 'no rule', action: 'deny', match: {} };
const MOST_IDLE_GROUPS = 3;

/** The pooled groups of one end. They are stateful, so replies need no rule. */
export function groupHop(view: View, trip: Trip, direction: Direction): Hop | undefined {
  const own = direction === 'ingress' ? trip.to : trip.from;
  if (own.unheld) throw new Unknown(own.unheld);
  if (own.groups.length === 0) return undefined;
  const groups = bestFirst(groupsNamed(view, own.subnet?.VpcId, own.groups));
  const rules = mapTogether(groups, (group) => rulesOf(view, group, direction, trip)).flat();
  // A certain rule settles what a doubtful one would leave open.
  const ordered = [...rules.filter(({ doubt }) => !doubt), ...rules.filter(({ doubt }) => doubt), NOTHING];
  const verb = direction === 'ingress' ? 'admits' : 'lets out';
  return hopOf(GROUP_HOPS[direction], judge(packetsOf(trip), ordered), (_rule, blocked) => ({
    detail: `no rule of ${anyOf(groups.map(securityGroups.id))} ${verb} ${direction === 'ingress' ? 'this source' : 'packets to this destination'} on ${showService(trip)}`,
    finding: findingOf(view, trip, direction, groups, rules, blocked),
  }));
}

function findingOf(
  view: View,
  trip: Trip,
  direction: Direction,
  groups: SecurityGroup[],
  rules: GroupRule[],
  blocked: Packets,
): Finding {
  const names = listOf(groups.map(showGroup));
  const subject = groups.length > 1 ? `Security groups ${names} do` : `Security group ${names} does`;
  const isInbound = direction === 'ingress';
  const [source, to] = [showPart(trip.from, blocked.sources), showPart(trip.to, blocked.destinations)];
  const from = trip.from.relayed && !isInbound ? `the load balancer's traffic from ${source}` : source;
  return {
    code: `security-group-${direction}`,
    resource: `${groups[0]?.GroupId}`,
    summary: `${subject} not let ${from} ${isInbound ? 'reach' : 'out to'} ${to} on ${showService(trip)}.`,
    evidence: [
      ...(isInbound && trip.from.relayed ? [KEPT_ADDRESS] : []),
      ...((isInbound && ifKnown(() => idleGroups(view, trip, blocked))) || []),
      ...nearMisses(blocked, rules, isInbound ? 'sources' : 'destinations'),
      ...otherProtocol(view, trip, direction, groups, blocked),
    ],
    propose: () => proposeGroupRule(view, trip, direction, groups, blocked),
  };
}

const KEPT_ADDRESS =
  "The load balancer keeps the client's address, so the targets' groups must admit the client itself. Health checks come from the load balancer's own addresses, so they do not show this.";

function otherProtocol(
  view: View,
  trip: Trip,
  direction: Direction,
  groups: SecurityGroup[],
  blocked: Packets,
): string[] {
  if (trip.protocol !== 'tcp' && trip.protocol !== 'udp') return [];
  const other: Trip = { ...trip, protocol: trip.protocol === 'tcp' ? 'udp' : 'tcp' };
  return groups
    .filter((group) => rulesOf(view, group, direction, other).some((rule) => surelyMatches(rule, blocked)))
    .map((group) => `${showGroup(group)} allows this on ${showService(other)}, which does not cover ${trip.protocol}.`);
}

// A group that was made for this traffic and has lost its place, as when the load balancer that had it is replaced.
function idleGroups(view: View, trip: Trip, blocked: Packets): string[] {
  const vpcId = trip.to.subnet?.VpcId;
  const attached = indexBy<NetworkInterface>(view.inventory.list(networkInterfaces, vpcId), groupsOf);
  return view.inventory
    .list(securityGroups, vpcId)
    .filter((group) => !attached.has(group.GroupId) && !trip.to.groups.includes(`${group.GroupId}`))
    .filter((group) => permissionsOf(group, 'ingress').some((rule) => coversPort(rule, trip.port)))
    .filter((group) => rulesOf(view, group, 'ingress', trip).some((rule) => surelyMatches(rule, blocked)))
    .slice(0, MOST_IDLE_GROUPS)
    .map((group) => `${showGroup(group)} would admit this, but it is attached to nothing.`);
}

function surelyMatches({ doubt, match }: GroupRule, packets: Packets): boolean {
  return !doubt && touches(packets, match);
}
