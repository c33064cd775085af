import type { Subnet } from '@aws-sdk/client-ec2';
import { mapTogether } from '../../inventory/pending.js';
import { attempt, type Gap, Unknown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { type Addresses, PUBLIC } from '../../net/addresses.js';
import { allowed, type Hop, unknown, walk } from '../../trace/path.js';
import { gatewayHop, lacksPublicAddress, natOf, seenOutside, strandedNat } from './internet.js';
import { type Link, linkOf } from './links.js';
import { placesIn } from './locate.js';
import { sideBySide, unlessDoubted } from './merge.js';
import { ACL_HOPS, aclHop } from './network-acls.js';
import { narrowed, type Place, type Trip } from './place.js';
import { type Departure, deadEnd, routeHopName } from './route-fix.js';
import { type Exit, exitsOf, showExit, tableOf } from './routes.js';
import { GROUP_HOPS, groupHop } from './security-groups.js';
import { prefetchVpc } from './vpc.js';

export interface Leg {
  hops: Hop[];
  /** The source as the destination sees it. */
  seen: Place[];
}

/** Every hop of a trip and of its replies. */
export function legOf(view: View, trip: Trip): Leg {
  const { from, to } = trip;
  if (from.subnet) return byExit(view, trip, from.subnet, to.addresses, (exit) => outward(view, trip, exit));
  if (to.subnet) return byExit(view, trip, to.subnet, from.addresses, (exit) => inward(view, trip, exit, false));
  if (to.behind) return atPublicAddress(view, trip);
  throw new Unknown({
    what: `Neither ${from.label} nor ${to.label} is in a VPC that could be read.`,
    settle: 'Check the addresses, and the account and region: --profile, --region.',
  });
}

export function alongside(legs: Leg[]): Leg {
  return { hops: sideBySide(legs.map(({ hops }) => hops)), seen: legs.flatMap(({ seen }) => seen) };
}

// Routes that cannot be read do not hide what the filters say.
function byExit(view: View, trip: Trip, subnet: Subnet, far: Addresses, take: (exit: Exit) => Leg): Leg {
  const isLocal = trip.from.subnet?.SubnetId === trip.to.subnet?.SubnetId;
  if (isLocal) return filtered(view, trip, [allowed('route', `local to ${subnet.VpcId}`)]);
  const legs = attempt(() => mapTogether(exitsOf(view, tableOf(view, subnet), far), take));
  return legs instanceof Unknown ? filtered(view, trip, [unknown('route', legs.gap)]) : alongside(legs);
}

function outward(view: View, whole: Trip, exit: Exit): Leg {
  const trip = { ...whole, to: narrowed(whole.to, exit.addresses) };
  const departure = { near: trip.from, far: whole.to, exit };
  const leg = (): Leg => {
    if (exit.via === 'nat' && !trip.from.isNat) return throughNat(view, trip, departure);
    if (exit.via !== 'igw' || !exit.addresses.overlaps(PUBLIC)) return overLink(view, trip, linkOf(view, departure));
    return onward(view, trip, filtered(view, trip, [allowed('route', showExit(exit)), gatewayHop(departure)]).hops);
  };
  const { hops, seen } = leg();
  return { hops: unlessDoubted(hops, 'route', exit.doubt), seen };
}

function overLink(view: View, trip: Trip, { hops, vpcId, honours }: Link): Leg {
  const places = trip.to.subnet ? [trip.to] : farPlaces(view, vpcId, trip.to, 'destination');
  if (places instanceof Unknown)
    return filtered(view, { ...trip, honours: () => places.gap }, [...hops, unknown('far side', places.gap)]);
  return alongside(
    places.map((to) => {
      const { from } = trip;
      const exits = to.subnet && !from.relayed ? exitsOf(view, tableOf(view, to.subnet), from.addresses) : [];
      const back = exits.map((exit) => linkOf(view, { near: to, far: from, exit, isReply: true }).hops);
      return filtered(view, { ...trip, to, honours }, hops, sideBySide(back));
    }),
  );
}

function farPlaces(
  view: View,
  vpcId: string | undefined,
  far: Place,
  side: 'source' | 'destination',
): Place[] | Unknown {
  if (!vpcId) return [far];
  prefetchVpc(view, vpcId);
  const places = attempt(() => placesIn(view, vpcId, far, side));
  return places instanceof Unknown || places.length > 0 ? places : [far];
}

function throughNat(view: View, trip: Trip, departure: Departure): Leg {
  const { exit } = departure;
  const route = allowed('route', showExit(exit));
  const nat = natOf(view, departure);
  if ('hop' in nat) return { ...filtered(view, trip, [route, nat.hop]), seen: [] };
  const { subnet } = nat.place;
  const next = { ...trip, from: nat.place };
  const onwards = nat.table ? exitsOf(view, nat.table, exit.addresses) : [];
  if (!exit.addresses.overlaps(PUBLIC) && onwards.every(({ via }) => /^(igw|nat|none)$/.test(via)))
    return overLink(view, trip, linkOf(view, departure));

  // The gateway's own subnet sees both legs.
  const { hops } = filtered(view, { ...trip, to: { ...trip.to, subnet, groups: [] } }, [route]);
  const passes = allowed('NAT', exit.target);
  if (!nat.table) return onward(view, next, [...hops, passes]);
  return alongside(
    onwards.map((own) => {
      const stranded = strandedNat(view, exit.target, departure, { near: nat.place, far: trip.to, exit: own });
      const rest = stranded ? { hops: [], seen: [] } : outward(view, next, own);
      return { hops: [...hops, stranded ?? passes, ...rest.hops], seen: rest.seen };
    }),
  );
}

// Across the internet, and into a VPC again if that is where the address leads.
function onward(view: View, trip: Trip, hops: Hop[]): Leg {
  if (lacksPublicAddress(trip.from)) return { hops, seen: [] };
  const from = seenOutside(trip.from);
  const rest = trip.to.behind ? atPublicAddress(view, { ...trip, from }).hops : [];
  return { hops: [...hops, ...rest], seen: [from] };
}

function atPublicAddress(view: View, trip: Trip): Leg {
  const { from, to } = trip;
  if (!PUBLIC.covers(from.addresses)) throw new Unknown(needsPublicAddress(from.label, to.label));
  return alongside(
    (to.behind ?? []).map((place) => {
      const inner = { ...trip, to: place };
      return byExit(view, inner, place.subnet as Subnet, from.addresses, (exit) => inward(view, inner, exit, true));
    }),
  );
}

export function needsPublicAddress(client: string, server: string): Gap {
  return {
    what: `${client} is private, and reaches ${server} from a public address that netdoctor cannot know.`,
    settle: 'Give that address as the client. On the client, run: curl https://checkip.amazonaws.com',
  };
}

// No API shows how an outside client gets in, but its replies must leave the same way.
function inward(view: View, whole: Trip, exit: Exit, isFromInternet: boolean): Leg {
  const trip = { ...whole, from: narrowed(whole.from, exit.addresses) };
  const departure = { near: trip.to, far: whole.from, exit, isReply: true };
  const byInternet = PUBLIC.covers(exit.addresses) && /^(igw|nat|none|blackhole)$/.test(exit.via);
  if (byInternet && lacksPublicAddress(trip.to)) return { hops: [gatewayHop(departure)], seen: [] };
  if (byInternet && exit.via === 'igw')
    return filtered(view, trip, [gatewayHop(departure)], [allowed(routeHopName(departure), showExit(exit))]);
  if (byInternet || (isFromInternet && /^(vgw|tgw|pcx)$/.test(exit.via)))
    return filtered(view, trip, [], [deadEnd(view, departure, 'not to an internet gateway')]);

  const { hops, vpcId, honours } = linkOf(view, departure);
  const places = farPlaces(view, vpcId, trip.from, 'source');
  if (places instanceof Unknown)
    return filtered(view, { ...trip, honours: () => places.gap }, [unknown('far side', places.gap)], hops);
  return alongside(
    places.map((from) =>
      from.subnet ? legOf(view, { ...trip, from }) : filtered(view, { ...trip, honours }, [], hops),
    ),
  );
}

/** The groups and ACLs of both ends, around the hops of the way there and the way back. */
export function filtered(view: View, trip: Trip, there: Hop[], back: Hop[] = []): Leg {
  const hops = walk(
    [GROUP_HOPS.egress, () => groupHop(view, trip, 'egress')],
    ['route', () => there],
    [ACL_HOPS.request, () => aclHop(view, trip, 'request')],
    [GROUP_HOPS.ingress, () => groupHop(view, trip, 'ingress')],
    ['route', () => back],
    [ACL_HOPS.reply, () => aclHop(view, trip, 'reply')],
  );
  return { hops, seen: [trip.from] };
}
