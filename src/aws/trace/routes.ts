import type { Route, RouteTable, Subnet } from '@aws-sdk/client-ec2';
import { sortBy } from 'es-toolkit';
import { indexBy } from '../../inventory/index-by.js';
import { attempt, type Gap, Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { type Addresses, addresses, PUBLIC, prefixLength } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { shell } from '../../text/shell.js';
import { prefixListEntries, routeTables } from '../kinds/network.js';
import { SOMEWHERE_PUBLIC } from './place.js';
import { prefetchPrefixLists } from './vpc.js';

/** Where a route table sends some addresses. */
export interface Exit {
  table: RouteTable;
  addresses: Addresses;
  /** Undefined when no route matches. */
  route?: Route;
  /** By the prefix of the target's id, such as `igw`; or `local`, `none`, `blackhole`. */
  via: string;
  target: string;
  /** A gateway endpoint whose addresses could not be read may take them instead. */
  doubt?: Gap;
}

/** The addresses, cut by the route that wins for each. */
export function exitsOf(view: View, table: RouteTable, wanted: Addresses): Exit[] {
  const { entries, unread } = entriesOf(view, table);
  const exits = longestMatches(entries, wanted).map(({ entry, addresses: part }): Exit => {
    const target = entry ? targetOf(entry.route) : 'none';
    const via = entry?.route.State === 'blackhole' ? 'blackhole' : (target.split('-')[0] as string);
    return { table, addresses: part, route: entry?.route, via, target };
  });
  for (const exit of exits.filter(({ via }) => via !== 'local')) {
    for (const { route, gap } of unread) {
      if (!route.GatewayId?.startsWith('vpce-')) throw new Unknown(gap);
      if (exit.addresses.overlaps(PUBLIC) && !exit.addresses.equals(SOMEWHERE_PUBLIC)) exit.doubt = gap;
    }
  }
  return exits;
}

/** Gives each address to the first of the entries, which are sorted, that holds it. */
export function longestMatches<E extends { range: Addresses }>(
  entries: E[],
  wanted: Addresses,
): { entry?: E; addresses: Addresses }[] {
  const matches: { entry?: E; addresses: Addresses }[] = [];
  let left = wanted;
  for (const entry of entries) {
    if (!entry.range.overlaps(left)) continue;
    matches.push({ entry, addresses: left.intersect(entry.range) });
    left = left.subtract(entry.range);
  }
  return left.isEmpty ? matches : [...matches, { addresses: left }];
}

const usersOf = ({ Associations = [] }: RouteTable): (string | undefined)[] =>
  Associations.filter(({ AssociationState }) => !AssociationState?.State?.startsWith('dis')).map((association) =>
    association.Main ? 'main' : association.SubnetId,
  );

/** A subnet with no table of its own uses the VPC's main one. */
export function tableOf({ inventory }: View, { VpcId, SubnetId }: Subnet): RouteTable {
  const { items, gap } = inventory.listing(routeTables, VpcId);
  const byUser = indexBy(items, usersOf);
  const table = byUser.get(SubnetId)?.[0] ?? (gap ? undefined : byUser.get('main')?.[0]);
  if (table) return table;
  throw new Unknown(
    gap ?? {
      what: `The route table of ${SubnetId} is not among those that could be read.`,
      settle: `Read it as the VPC's owner, with --network-profile: ${shell(routeTables.command(VpcId))}`,
    },
  );
}

export function targetOf(route: Route): string {
  const { GatewayId, NatGatewayId, TransitGatewayId, VpcPeeringConnectionId, InstanceId, NetworkInterfaceId } = route;
  const common = NatGatewayId ?? TransitGatewayId ?? VpcPeeringConnectionId ?? NetworkInterfaceId ?? InstanceId;
  return (
    common ??
    GatewayId ??
    route.CoreNetworkArn ??
    route.LocalGatewayId ??
    route.CarrierGatewayId ??
    'a target of another kind'
  );
}

export function destinationOf({ DestinationCidrBlock, DestinationPrefixListId }: Route): string {
  return `${DestinationCidrBlock ?? DestinationPrefixListId}`;
}

export function isPropagated({ Origin }: Route): boolean {
  return Origin === 'EnableVgwRoutePropagation';
}

export function showExit({ table, route, target }: Exit): string {
  return `${table.RouteTableId} sends ${route && destinationOf(route)} to ${target}`;
}

interface Entries {
  entries: { route: Route; range: Addresses }[];
  unread: { route: Route; gap: Gap }[];
}

const entriesOf = derived((view: View, { Routes = [] }: RouteTable): Entries => {
  const local = addresses(
    Routes.filter(({ GatewayId }) => GatewayId === 'local').map((own) => own.DestinationCidrBlock),
  );
  prefetchPrefixLists(
    view,
    Routes.map((route) => route.DestinationPrefixListId),
  );
  const unread: Entries['unread'] = [];
  const entries = Routes.filter(({ State }) => State !== 'filtered').flatMap((route) => {
    const { DestinationCidrBlock: block, DestinationPrefixListId: listId } = route;
    const listed = listId ? attempt(() => view.inventory.list(prefixListEntries, listId)) : [{ Cidr: block }];
    if (listed instanceof Unknown) unread.push({ route, gap: listed.gap });
    const blocks = listed instanceof Unknown ? [] : listed.flatMap(({ Cidr }) => Cidr ?? []);
    // The local route beats a propagated one, however specific.
    const never = isPropagated(route) ? local : RangeSet.empty;
    return [...indexBy(blocks, (one) => String(prefixLength(one)))].map(([length, same]) => ({
      route,
      length: Number(length),
      range: addresses(same).subtract(never),
    }));
  });
  const ties = [
    ({ route }: { route: Route }) => isPropagated(route),
    ({ route }: { route: Route }) => !route.DestinationCidrBlock,
  ];
  return { entries: sortBy(entries, [({ length }) => -length, ...ties]), unread };
});
