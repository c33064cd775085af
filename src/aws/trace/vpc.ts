import type { Subnet } from '@aws-sdk/client-ec2';
import { Unknown } from '../../inventory/unknown.js';
import { clusterOf, derived, type View } from '../../inventory/view.js';
import { type Addresses, addresses, toAddress } from '../../net/addresses.js';
import { instances } from '../kinds/compute.js';
import * as network from '../kinds/network.js';

const ON_EVERY_PATH = [
  network.vpcs,
  network.subnets,
  network.routeTables,
  network.networkAcls,
  network.securityGroups,
  network.networkInterfaces,
  network.natGateways,
  instances,
];

/** The cluster's VPC, with the reads that a trace needs under way. */
export const homeVpc = derived((view: View): string => {
  const { network: vpcId } = clusterOf(view);
  prefetchVpc(view, vpcId);
  return vpcId;
});

export function hasCluster({ cluster }: View): boolean {
  return !(cluster instanceof Unknown);
}

export function prefetchVpc({ inventory }: View, vpcId: string): void {
  for (const kind of ON_EVERY_PATH) inventory.prefetch(kind, vpcId);
}

/** A VPC's CIDR blocks, the primary one first. */
export function blocksOfVpc({ inventory }: View, vpcId: string): string[] {
  const { CidrBlock, CidrBlockAssociationSet = [] } = inventory.get(network.vpcs, vpcId, vpcId);
  const associated = CidrBlockAssociationSet.filter(({ CidrBlockState }) => !CidrBlockState?.State?.startsWith('dis'));
  return [CidrBlock, ...associated.map((block) => block.CidrBlock)].filter((block) => block !== undefined);
}

export const rangeOfVpc = derived((view: View, vpcId: string): Addresses => addresses(blocksOfVpc(view, vpcId)));

export const rangeOfSubnet = derived((_view: View, subnet: Subnet): Addresses => addresses(subnet.CidrBlock));

export const prefixList = derived(
  ({ inventory }: View, id: string): Addresses =>
    addresses(inventory.list(network.prefixListEntries, id).map(({ Cidr }) => Cidr)),
);

export function prefetchPrefixLists({ inventory }: View, ids: (string | undefined)[]): void {
  for (const id of ids) if (id) inventory.prefetch(network.prefixListEntries, id);
}

export function subnetOf({ inventory }: View, vpcId: string, subnetId: string | undefined): Subnet {
  return inventory.get(network.subnets, vpcId, `${subnetId}`);
}

/** The VPC's own resolver: the base of its primary block, plus two. */
export function resolverOf(view: View, vpcId: string): string {
  return toAddress((addresses(blocksOfVpc(view, vpcId)[0]).first ?? 0) + 2);
}
