import type { IpPermission, SecurityGroup } from '@aws-sdk/client-ec2';
import { attempt, type Gap, Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { type Addresses, ANYWHERE, addresses, PUBLIC } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { listOf } from '../../text/words.js';
import type { Rule } from '../../trace/filter.js';
import { securityGroups } from '../kinds/network.js';
import { type Direction, isFor, isUnplaced, portsOfRule, type Trip } from './place.js';
import { prefetchPrefixLists, prefixList } from './vpc.js';

export interface GroupRule extends Rule {
  /** The peers as written. */
  peers?: string;
}

/** A group's rules as they apply to the other end of a trip. */
export function rulesOf(view: View, group: SecurityGroup, direction: Direction, trip: Trip): GroupRule[] {
  const [peer, side] = direction === 'ingress' ? [trip.from, 'sources'] : [trip.to, 'destinations'];
  const name = showGroup(group);
  const permissions = permissionsOf(group, direction).filter(({ IpProtocol }) => isFor(trip, IpProtocol));
  prefetchPrefixLists(
    view,
    permissions.flatMap(({ PrefixListIds = [] }) => PrefixListIds.map((list) => list.PrefixListId)),
  );
  return permissions.flatMap((permission) => {
    const ports = portsOfRule(permission.IpProtocol, permission.FromPort, permission.ToPort);
    const rule = (peers: string, at: Addresses, doubt?: Gap): GroupRule => ({
      name,
      action: 'allow',
      match: { ports, [side]: doubt ? ANYWHERE : at },
      peers,
      doubt,
    });
    const ranged = (peers: string, at: Addresses): GroupRule =>
      rule(peers, at, isUnplaced(peer) ? unplacedDoubt(name, peer.label, at) : undefined);
    const blocks = (permission.IpRanges ?? []).map(({ CidrIp }) => `${CidrIp}`);
    return [
      ...(blocks.length > 0 ? [ranged(listOf(blocks), rangesOf(view, permission))] : []),
      ...(permission.PrefixListIds ?? []).map(({ PrefixListId: id = '' }) => {
        const entries = attempt(() => prefixList(view, id));
        return entries instanceof Unknown ? rule(id, ANYWHERE, entries.gap) : ranged(id, entries);
      }),
      ...(permission.UserIdGroupPairs ?? []).map(({ GroupId: id = '' }) => {
        const local = view.inventory.find(securityGroups, group.VpcId, id);
        // Where the peer's interface could not be read, any group of another VPC may be its own.
        const mayCarry = peer.carries.includes(id) || (!local && !peer.subnet && trip.honours !== undefined);
        const counts = peer.unheld ?? (mayCarry && (trip.honours?.(direction) ?? true));
        const peers = `members of ${local ? showGroup(local) : id}`;
        return rule(peers, counts ? ANYWHERE : RangeSet.empty, typeof counts === 'object' ? counts : undefined);
      }),
    ];
  });
}

export function permissionsOf(group: SecurityGroup, direction: Direction): IpPermission[] {
  return (direction === 'ingress' ? group.IpPermissions : group.IpPermissionsEgress) ?? [];
}

export function showGroup({ GroupId, GroupName }: SecurityGroup): string {
  return GroupName ? `${GroupId} (${GroupName})` : `${GroupId}`;
}

export function groupsNamed({ inventory }: View, vpcId: string | undefined, ids: string[]): SecurityGroup[] {
  return ids.map((id) => inventory.get(securityGroups, vpcId, id));
}

/** A rule for some public addresses may or may not be for a destination whose address is not known. */
export function unplacedDoubt(rule: string, label: string, at: Addresses): Gap | undefined {
  if (!at.overlaps(PUBLIC) || at.covers(PUBLIC)) return undefined;
  return {
    what: `${rule} allows some public addresses only, and no API tells the address of ${label}.`,
    settle: 'Look its name up with `dig +short NAME`, and give that address.',
  };
}

const rangesOf = derived(
  (_view: View, { IpRanges = [] }: IpPermission): Addresses => addresses(IpRanges.map(({ CidrIp }) => CidrIp)),
);

export function coversPort({ IpProtocol, FromPort, ToPort }: IpPermission, port: number): boolean {
  return portsOfRule(IpProtocol, FromPort, ToPort)?.has(port) ?? true;
}
