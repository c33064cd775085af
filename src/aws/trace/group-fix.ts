import type { PrefixListId, SecurityGroup } from '@aws-sdk/client-ec2';
import { sortBy, sumBy } from 'es-toolkit';
import type { Proposal } from '../../fix/change.js';
import type { View } from '../../inventory/view.js';
import type { Addresses } from '../../net/addresses.js';
import type { Packets } from '../../net/packets.js';
import type { SecurityGroupRule } from '../changes/rule.js';
import { prefixLists, securityGroups } from '../kinds/network.js';
import { tagOf } from '../tags.js';
import { permissionsOf, showGroup } from './group-rules.js';
import { blocksFor, type Direction, isUnplaced, type Place, showService, type Trip } from './place.js';

export const RULE_QUOTA = 60;

const UNNAMEABLE =
  'A rule cannot name a host, so this one lets the port out to any address. A VPC endpoint, a proxy or a published range opens less.';

/** One rule for the failing port, naming the peer's group where it has one that fits. */
export function proposeGroupRule(
  view: View,
  trip: Trip,
  direction: Direction,
  groups: SecurityGroup[],
  blocked: Packets,
): Proposal {
  const [peer, part] = direction === 'ingress' ? [trip.from, blocked.sources] : [trip.to, blocked.destinations];
  const { protocol, port } = trip;
  const wanted = `an ${direction === 'ingress' ? 'inbound' : 'outbound'} rule for ${showService(trip)}`;
  const first = showGroup(groups[0] as SecurityGroup);
  if (isUnplaced(peer) && direction === 'ingress')
    return { advice: `Add to ${first} ${wanted} that covers the addresses of ${peer.label}.` };
  const reference =
    (trip.honours?.(direction) ?? true) === true ? referenceTo(view, peer, groups, direction) : undefined;
  const peers = reference ? [{ groupId: reference }] : rangesFor(peer, part);

  const group = groups.find((candidate) => hasRoom(view, candidate, direction, peers.length));
  if (!group) {
    return {
      advice: `${first} needs ${wanted}, but it is at the default quota of ${RULE_QUOTA} rules. Remove unused rules or raise quota L-0EA8095F, and run this again.`,
    };
  }
  const rule = { groupId: `${group.GroupId}`, direction, protocol, fromPort: port, toPort: port };
  return {
    changes: peers.map((one): SecurityGroupRule => ({ type: 'aws.security-group-rule', ...rule, peer: one })),
    advice: isUnplaced(peer) ? UNNAMEABLE : undefined,
  };
}

function rangesFor(peer: Place, blocked: Addresses): SecurityGroupRule['peer'][] {
  if (peer.prefixListId) return [{ prefixListId: peer.prefixListId }];
  return (isUnplaced(peer) ? ['0.0.0.0/0'] : blocksFor(peer, blocked)).map((cidr) => ({ cidr }));
}

/** The group that is most the place's own comes first: not one that is shared widely, or that AWS rewrites. */
export function bestFirst(groups: SecurityGroup[]): SecurityGroup[] {
  return sortBy(groups, [
    ({ GroupName = '' }) => GroupName === 'default',
    ({ GroupName = '' }) => /^(k8s-traffic-|api-elb\.)/.test(GroupName),
    ({ Tags }) => tagOf(Tags, 'aws:eks:cluster-name') !== undefined,
    ({ Tags = [] }) => !Tags.some(({ Key }) => Key?.startsWith('kubernetes.io/cluster/')),
    ({ GroupName = '' }) => !/node|worker/i.test(GroupName),
    securityGroups.id,
  ]);
}

// One that the rules name already is how their author refers to this peer. The default group takes in too much.
function referenceTo(view: View, peer: Place, own: SecurityGroup[], direction: Direction): string | undefined {
  const candidates = peer.nameable.flatMap((id) => view.inventory.find(securityGroups, peer.subnet?.VpcId, id) ?? []);
  const fitting = sortBy(bestFirst(candidates.filter(({ GroupName }) => GroupName !== 'default')), [
    // The controller's own rules name its shared group. One that names a load balancer's own would block its deletion.
    ({ GroupName = '' }) => !GroupName.startsWith('k8s-traffic-'),
  ]).map(securityGroups.id);
  const named = permissionsOf(own[0] as SecurityGroup, direction).flatMap((rule) => rule.UserIdGroupPairs ?? []);
  return fitting.find((id) => named.some(({ GroupId }) => GroupId === id)) ?? fitting[0];
}

// More rules than the default quota show that it has been raised.
function hasRoom(view: View, group: SecurityGroup, direction: Direction, added: number): boolean {
  const count = ruleCount(view, group, direction);
  return count > RULE_QUOTA || count + added <= RULE_QUOTA;
}

/** As the quota counts them for IPv4: a prefix list as its greatest size. No API gives the weight of AWS's own. */
export function ruleCount({ inventory }: View, group: SecurityGroup, direction: Direction): number {
  const weightOf = ({ PrefixListId }: PrefixListId): number =>
    inventory.listing(prefixLists).items.find((list) => list.PrefixListId === PrefixListId && list.OwnerId !== 'AWS')
      ?.MaxEntries ?? 1;
  return sumBy(
    permissionsOf(group, direction),
    ({ IpRanges = [], PrefixListIds = [], UserIdGroupPairs = [] }) =>
      IpRanges.length + sumBy(PrefixListIds, weightOf) + UserIdGroupPairs.length,
  );
}
