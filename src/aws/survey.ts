import type { World } from '../facts/world.js';
import type { Inventory } from '../inventory/inventory.js';
import type { Kind, Scope } from '../inventory/kind.js';
import { mapTogether, together } from '../inventory/pending.js';
import { ifKnown } from '../inventory/unknown.js';
import { clusterOf } from '../inventory/view.js';
import * as balancers from './kinds/balancers.js';
import * as compute from './kinds/compute.js';
import * as network from './kinds/network.js';
import { clusterGroups } from './scaling-groups.js';

const BY_VPC: Kind[] = [
  network.vpcs,
  network.subnets,
  network.routeTables,
  network.networkAcls,
  network.securityGroups,
  network.networkInterfaces,
  network.internetGateways,
  network.natGateways,
  network.vpcEndpoints,
  compute.instances,
];

/** Reads the cluster's VPC, or with no cluster the whole region. */
export function survey(world: World): void {
  const { inventory } = world;
  const vpc = ifKnown(() => clusterOf(world).network);
  together(
    () => surveyNetwork(inventory, vpc),
    () => surveyBalancers(inventory, vpc),
    () => surveyMachines(world, vpc),
  );
}

function surveyNetwork(inventory: Inventory, vpc: Scope): void {
  for (const kind of BY_VPC) inventory.prefetch(kind, vpc);
  const [vpcs, groups, tables] = together(
    () => inventory.listing(network.vpcs, vpc).items,
    () => inventory.listing(network.securityGroups, vpc).items,
    () => inventory.listing(network.routeTables, vpc).items,
  );
  readEach(inventory, [network.dnsSupport, network.dnsHostnames], vpcs.map(network.vpcs.id));
  readEach(
    inventory,
    [network.dhcpOptions],
    vpcs.map(({ DhcpOptionsId }) => DhcpOptionsId),
  );
  const rules = groups.flatMap(({ IpPermissions = [], IpPermissionsEgress = [] }) => [
    ...IpPermissions,
    ...IpPermissionsEgress,
  ]);
  readEach(
    inventory,
    [network.prefixListEntries],
    [
      ...rules.flatMap(({ PrefixListIds = [] }) => PrefixListIds.map(({ PrefixListId }) => PrefixListId)),
      ...tables.flatMap(({ Routes = [] }) => Routes.map(({ DestinationPrefixListId }) => DestinationPrefixListId)),
    ],
  );
}

function surveyBalancers(inventory: Inventory, vpc: Scope): void {
  const near = <T extends { VpcId?: string; VPCId?: string }>(kind: Kind<T>): T[] =>
    inventory.listing(kind).items.filter(({ VpcId, VPCId }) => vpc === undefined || (VpcId ?? VPCId) === vpc);
  const [newer, groups, classic] = together(
    () => near(balancers.loadBalancers),
    () => near(balancers.targetGroups),
    () => near(balancers.classicBalancers),
  );
  const { balancerTags, listeners } = balancers;
  readEach(inventory, [listeners, balancers.balancerAttributes, balancerTags], newer.map(balancers.loadBalancers.id));
  readEach(
    inventory,
    [balancers.targetHealth, balancers.targetGroupAttributes, balancerTags],
    groups.map(balancers.targetGroups.id),
  );
  readEach(inventory, [balancers.instanceHealth, balancers.classicTags], classic.map(balancers.classicBalancers.id));
  mapTogether(
    newer.filter(({ Type }) => Type === 'application'),
    ({ LoadBalancerArn }) =>
      readEach(
        inventory,
        [balancers.listenerRules],
        inventory.listing(listeners, LoadBalancerArn).items.map(listeners.id),
      ),
  );
}

function surveyMachines(world: World, vpc: Scope): void {
  const { inventory } = world;
  const { flavour, name } = ifKnown(() => clusterOf(world)) ?? {};
  // So that the snapshot finds its cluster without being told the name.
  inventory.prefetch(compute.eksClusterNames);
  const [machines, groups, nodegroups] = together(
    () => inventory.listing(compute.instances, vpc).items,
    () => ifKnown(() => clusterGroups(world)) ?? [],
    () => (flavour === 'eks' ? inventory.listing(compute.nodegroupNames, name).items : []),
  );
  readEach(
    inventory,
    [compute.instanceTypes],
    machines.map(({ InstanceType }) => InstanceType),
  );
  readEach(inventory, [compute.scalingActivities], groups.map(compute.scalingGroups.id));
  readEach(
    inventory,
    [compute.nodegroups],
    nodegroups.map((group) => `${name}/${group}`),
  );
}

function readEach(inventory: Inventory, kinds: Kind[], subjects: Scope[]): void {
  for (const subject of subjects) if (subject) for (const kind of kinds) inventory.prefetch(kind, subject);
}
