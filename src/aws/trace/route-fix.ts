import type { NatGateway, RouteTable } from '@aws-sdk/client-ec2';
import { sortBy } from 'es-toolkit';
import type { Proposal } from '../../fix/change.js';
import { together } from '../../inventory/pending.js';
import { ifKnown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { addresses, PUBLIC, showAddresses } from '../../net/addresses.js';
import { denied, type Hop } from '../../trace/path.js';
import type { Route as NewRoute } from '../changes/route.js';
import { peerings, vpnConnections, vpnGateways } from '../kinds/links.js';
import { internetGateways, natGateways, routeTables, subnets } from '../kinds/network.js';
import { holdersOf } from './holders.js';
import { isUnplaced, type Place, SOMEWHERE_PUBLIC, showPart } from './place.js';
import { destinationOf, type Exit, exitsOf, isPropagated, showExit, tableOf } from './routes.js';
import { rangeOfSubnet, subnetOf } from './vpc.js';

/** Traffic from `near` to `far` that meets a route table: a request, or the replies to one. */
export interface Departure {
  near: Place;
  far: Place;
  exit: Exit;
  isReply?: boolean;
}

export function routeHopName({ isReply }: Departure): string {
  return isReply ? 'reply route' : 'route';
}

/** A route that is missing or leads nowhere. `why` completes "it sends X to Y, ...". */
export function deadEnd(view: View, departure: Departure, why?: string, proposal?: Proposal): Hop {
  const { near, far, exit, isReply } = departure;
  const { table, route, via } = exit;
  const peer = showPart(far, exit.addresses);
  const reason = via === 'blackhole' ? 'which is gone (a blackhole)' : why;
  const detail = route ? `${showExit(exit)}, ${reason}` : `${table.RouteTableId} has no route to ${peer}`;
  const same = route ? peer : 'it';
  const effect = isReply
    ? `replies from ${near.label} cannot get back to ${same}`
    : `${near.label} cannot reach ${same}`;
  const isImplicit = !table.Associations?.some(({ SubnetId }) => SubnetId === near.subnet?.SubnetId);
  return denied(routeHopName(departure), detail, {
    code: 'route',
    resource: `${table.RouteTableId}`,
    summary: `Route table ${detail}, so ${effect}.`,
    evidence: [
      ...(near.subnet
        ? [
            `${near.subnet.SubnetId} uses this table${isImplicit ? ", the VPC's main one, as it has none of its own" : ''}.`,
          ]
        : []),
      ...(ifKnown(() => siblings(view, exit)) ?? []).slice(0, 2).map((other) => `${showExit(other)}.`),
    ],
    propose: () => proposal ?? proposeRoute(view, departure),
  });
}

/** A route to something that exists and works. One that works for other traffic is never replaced. */
export function proposeRoute(
  view: View,
  departure: Departure,
  isTargetDead = departure.exit.via === 'blackhole',
): Proposal {
  const { exit, far } = departure;
  const routeTableId = `${exit.table.RouteTableId}`;
  const way = PUBLIC.covers(exit.addresses) ? toInternet(view, departure) : toNetwork(view, exit);
  const same = exit.table.Routes?.find((route) => destinationOf(route) === way?.destination && !isPropagated(route));
  if (way && (!same || (same === exit.route && isTargetDead))) {
    const change: NewRoute = { type: 'aws.route', routeTableId, ...way, replaces: same && exit.target };
    return { changes: [change] };
  }
  if (!PUBLIC.covers(exit.addresses))
    return {
      advice: `Add a route to ${routeTableId} for ${showAddresses(far.lasting)}, through the VPN, peering or transit gateway that leads there.`,
    };
  if (departure.near.isNat)
    return {
      advice: `Send 0.0.0.0/0 to an internet gateway in ${routeTableId}, or make the NAT gateway again in a subnet that has that route. The VPC must have a gateway attached.`,
    };
  return {
    advice: departure.isReply
      ? `Put ${departure.near.label} in a subnet that routes to an internet gateway. Giving ${routeTableId} that route would cut off whatever uses it and has no public address.`
      : `Create a public NAT gateway in a subnet that routes to an internet gateway, and send 0.0.0.0/0 there in ${routeTableId}.`,
  };
}

type Way = Pick<NewRoute, 'destination' | 'target'>;

// The way that the VPC's other tables take, or else a peering or a VPN that has these addresses.
function toNetwork(view: View, exit: Exit): Way | undefined {
  const [other] = siblings(view, exit);
  const dead = exit.via === 'blackhole' && exit.route && destinationOf(exit.route);
  if (other?.route)
    return { destination: dead && dead !== '0.0.0.0/0' ? dead : destinationOf(other.route), target: other.target };
  const ways = together(
    () => peeredWays(view, exit),
    () => vpnWays(view, exit),
  ).flat();
  return ways.find(({ destination }) => addresses(destination).covers(exit.addresses));
}

function vpnWays({ inventory }: View, { table }: Exit): Way[] {
  const [gateways, connections] = together(
    () => inventory.listing(vpnGateways).items,
    () => inventory.listing(vpnConnections).items,
  );
  const attached = gateways
    .filter(({ VpcAttachments = [] }) =>
      VpcAttachments.some(({ VpcId, State }) => VpcId === table.VpcId && State === 'attached'),
    )
    .map(vpnGateways.id);
  return (
    connections
      .filter(({ State, VpnGatewayId = '' }) => State === 'available' && attached.includes(VpnGatewayId))
      .flatMap(({ VpnGatewayId: target = '', Routes = [] }) =>
        Routes.map(({ DestinationCidrBlock: destination = '' }) => ({ destination, target })),
      )
      // A VPN's default route is no reason to send the internet's traffic there.
      .filter(({ destination }) => destination !== '0.0.0.0/0')
  );
}

function peeredWays(view: View, exit: Exit): Way[] {
  return view.inventory.listing(peerings).items.flatMap(({ VpcPeeringConnectionId, Status, ...peering }) => {
    const sides = [peering.AccepterVpcInfo, peering.RequesterVpcInfo];
    const far = sides.find((side) => side?.VpcId !== exit.table.VpcId);
    if (Status?.Code !== 'active' || !sides.some((side) => side?.VpcId === exit.table.VpcId)) return [];
    const blocks = [far, ...(far?.CidrBlockSet ?? [])].flatMap((block) => block?.CidrBlock ?? []);
    return blocks.map((destination) => ({ destination, target: `${VpcPeeringConnectionId}` }));
  });
}

function siblings(view: View, { table, addresses: wanted, target }: Exit): Exit[] {
  return view.inventory
    .list(routeTables, table.VpcId)
    .filter((other) => other !== table)
    .flatMap((other) => exitsOf(view, other, wanted))
    .filter((other) => /^(vgw|tgw|pcx)$/.test(other.via) && other.target !== target && other.addresses.equals(wanted));
}

function toInternet(view: View, { near, far, exit, isReply }: Departure): Way | undefined {
  const { table, route, via } = exit;
  const destination = route && (via === 'blackhole' || !isUnplaced(far)) ? destinationOf(route) : '0.0.0.0/0';
  const gateway = isWhollyPublic(view, table) && view.inventory.list(internetGateways, table.VpcId)[0];
  if (gateway) return { destination, target: `${gateway.InternetGatewayId}` };
  if (isReply || near.isNat) return undefined;
  const working = view.inventory.list(natGateways, table.VpcId).filter((nat) => leadsOut(view, nat));
  const zoneOf = (nat: NatGateway): string | undefined =>
    nat.SubnetId && subnetOf(view, `${nat.VpcId}`, nat.SubnetId).AvailabilityZone;
  const [nat] = sortBy(working, [(one) => zoneOf(one) !== near.subnet?.AvailabilityZone]);
  return nat && { destination, target: `${nat.NatGatewayId}` };
}

function leadsOut(view: View, { State, ConnectivityType, VpcId, SubnetId }: NatGateway): boolean {
  if (State !== 'available' || ConnectivityType === 'private') return false;
  return !SubnetId || isPublicTable(view, tableOf(view, subnetOf(view, `${VpcId}`, SubnetId)));
}

function isPublicTable(view: View, table: RouteTable): boolean {
  return exitsOf(view, table, SOMEWHERE_PUBLIC)[0]?.via === 'igw';
}

// Only then is a route to the internet gateway what the table was meant to have.
function isWhollyPublic(view: View, table: RouteTable): boolean {
  const users = view.inventory.list(subnets, table.VpcId).filter((subnet) => tableOf(view, subnet) === table);
  const held = users.flatMap((subnet) => holdersOf(view, `${table.VpcId}`, rangeOfSubnet(view, subnet)).held);
  return held.length > 0 && held.every(({ holder }) => holder.translations.length > 0);
}
