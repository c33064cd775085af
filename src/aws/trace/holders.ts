import type { Instance, NetworkInterface } from '@aws-sdk/client-ec2';
import { indexBy } from '../../inventory/index-by.js';

import { derived, type View } from '../../inventory/view.js';
import { type Addresses, addresses } from '../../net/addresses.js';
import { instances } from '../kinds/compute.js';
import { networkInterfaces } from '../kinds/network.js';

/** The interfaces of one subnet that every rule treats alike. */
export interface Holder {
  key: string;
  subnetId: string;
  groups: string[];
  /** A `branch` belongs to one pod; a `service` is a load balancer, a NAT gateway or an endpoint. */
  role: 'machine' | 'branch' | 'service';
  checksSource: boolean;
  addresses: Addresses;
  /** Pairs of a private address and the public one that stands for it. */
  translations: [own: number, shown: string][];
}

/** Who holds these addresses of a VPC, and those that nothing does. */
export function holdersOf(
  view: View,
  vpcId: string,
  wanted: Addresses,
): { held: { holder: Holder; addresses: Addresses }[]; vacant: Addresses } {
  const held: { holder: Holder; addresses: Addresses }[] = [];
  let vacant = wanted;
  for (const source of [interfaceHolders, instanceHolders]) {
    for (const holder of source(view, vpcId)) {
      if (!holder.addresses.overlaps(vacant)) continue;
      held.push({ holder, addresses: holder.addresses.intersect(vacant) });
      vacant = vacant.subtract(holder.addresses);
    }
    if (vacant.isEmpty) return { held, vacant };
  }
  return { held, vacant };
}

export function holderAt(view: View, vpcId: string, address: number): Holder | undefined {
  return interfaceHolders(view, vpcId).find((holder) => holder.addresses.has(address));
}

/** The private addresses for which these public ones stand. */
export function behindPublic(view: View, vpcId: string, shown: Addresses): Addresses[] {
  return publicPairs(view, vpcId).flatMap(([own, address]) => (shown.overlaps(address) ? own : []));
}

const publicPairs = derived((view: View, vpcId: string): [Addresses, Addresses][] =>
  view.inventory
    .listing(networkInterfaces, vpcId)
    .items.flatMap(publicOf)
    .map(([own, shown]) => [addresses(own), addresses(shown)]),
);

const interfaceHolders = (view: View, vpcId: string): Holder[] =>
  classify(view.inventory.listing(networkInterfaces, vpcId).items);

// An instance describes its primary interface too, which serves where interfaces are hidden or were not read.
const instanceHolders = derived((view: View, vpcId: string): Holder[] =>
  classify(view.inventory.listing(instances, vpcId).items.map(primaryInterfaceOf)),
);

// Kept by list, so that a proof's copy of the inventory does not parse every address again.
const classified = new WeakMap<NetworkInterface[], Holder[]>();

function classify(interfaces: NetworkInterface[]): Holder[] {
  const holders =
    classified.get(interfaces) ??
    [...indexBy(interfaces, keyOf)].map(([key = '', members]): Holder => {
      const first = members[0] as NetworkInterface;
      return {
        key,
        subnetId: `${first.SubnetId}`,
        groups: groupsOf(first),
        role: roleOf(first),
        checksSource: first.SourceDestCheck !== false,
        addresses: addresses(members.flatMap(blocksOf)),
        translations: members.flatMap(publicOf).map(([own, shown]) => [addresses(own).first ?? 0, shown]),
      };
    });
  classified.set(interfaces, holders);
  return holders;
}

function keyOf(eni: NetworkInterface): string {
  return [eni.SubnetId, groupsOf(eni), roleOf(eni), eni.SourceDestCheck !== false, publicOf(eni).length > 0].join(' ');
}

export function groupsOf({ Groups = [] }: NetworkInterface): string[] {
  return Groups.map(({ GroupId }) => `${GroupId}`).sort();
}

function roleOf({ InterfaceType = 'interface', Description = '' }: NetworkInterface): Holder['role'] {
  if (InterfaceType === 'branch') return 'branch';
  return /^(interface|trunk|efa)/.test(InterfaceType) && !/^(ELB|Amazon EKS) /.test(Description)
    ? 'machine'
    : 'service';
}

export function blocksOf({ PrivateIpAddress, PrivateIpAddresses = [], Ipv4Prefixes = [] }: NetworkInterface): string[] {
  const own = PrivateIpAddresses.map((address) => address.PrivateIpAddress);
  return [PrivateIpAddress, ...own, ...Ipv4Prefixes.map(({ Ipv4Prefix }) => Ipv4Prefix)].flatMap(
    (block) => block ?? [],
  );
}

function publicOf(eni: NetworkInterface): [own: string, shown: string][] {
  return [eni, ...(eni.PrivateIpAddresses ?? [])].flatMap(({ PrivateIpAddress, Association }): [string, string][] =>
    PrivateIpAddress && Association?.PublicIp ? [[PrivateIpAddress, Association.PublicIp]] : [],
  );
}

function primaryInterfaceOf({
  SubnetId,
  PrivateIpAddress,
  PublicIpAddress,
  SecurityGroups,
}: Instance): NetworkInterface {
  return { SubnetId, PrivateIpAddress, Groups: SecurityGroups, Association: { PublicIp: PublicIpAddress } };
}
