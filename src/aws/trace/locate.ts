import type { Subnet } from '@aws-sdk/client-ec2';
import { mapTogether } from '../../inventory/pending.js';
import { type Gap, Unknown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { type Addresses, addresses, PUBLIC, showAddresses } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import type { Endpoint } from '../../trace/endpoint.js';
import { networkInterfaces, subnets, vpcs } from '../kinds/network.js';
import { behindPublic, type Holder, holdersOf } from './holders.js';
import { EPHEMERAL, outside, type Place, sitePlaces } from './place.js';
import { hasCluster, homeVpc, prefetchVpc, rangeOfSubnet, rangeOfVpc, subnetOf } from './vpc.js';

type Side = 'source' | 'destination';

/** An endpoint cut into its places, by the VPCs in which to look for it. */
export function placesOf(view: View, endpoint: Endpoint, side: Side, vpcIds: string[]): Place[] {
  const known = sitePlaces(endpoint);
  if (known) return known;
  const whole = outside(endpoint.label, endpoint.addresses);
  const isMember = Boolean(endpoint.node ?? endpoint.pod);
  const inside = mapTogether(vpcIds, (vpcId) => placesIn(view, vpcId, whole, side, isMember)).flat();
  const rest = vpcIds.reduce((left, vpcId) => left.subtract(rangeOfVpc(view, vpcId)), endpoint.addresses);
  const behind = side === 'destination' ? vpcIds.flatMap((vpcId) => publicFronts(view, vpcId, whole, rest)) : [];
  const outer: Place[] = [
    { ...whole, addresses: rest.subtract(PUBLIC), ephemeral: EPHEMERAL.desktop },
    { ...whole, addresses: rest.intersect(PUBLIC), behind: behind.length > 0 ? behind : undefined },
  ];
  return [...inside, ...outer.filter((place) => !place.addresses.isEmpty)];
}

/** The VPCs that a flow between these addresses starts or ends in. Others are found by following routes. */
export function vpcsFor(view: View, ends: Addresses[]): string[] {
  const home = hasCluster(view) ? [homeVpc(view)] : [];
  if (home.some((vpcId) => ends.some((end) => end.overlaps(rangeOfVpc(view, vpcId))))) return home;
  const all = home.length > 0 ? view.inventory.listing(vpcs).items : view.inventory.list(vpcs);
  for (const end of ends) {
    const fitting = all.map(vpcs.id).filter((vpcId) => end.overlaps(rangeOfVpc(view, vpcId)));
    for (const vpcId of fitting) prefetchVpc(view, vpcId);
    if (fitting.length === 1) return fitting;
    const holding = fitting.filter((vpcId) => holdersOf(view, vpcId, end).held.length > 0);
    if (holding.length === 1) return holding;
    if (fitting.length > 1 && home.length === 0) {
      throw new Unknown({
        what: `${showAddresses(end)} could be in any of ${listOf(fitting)}.`,
        settle: 'Name a cluster in the VPC that you mean with --cluster.',
      });
    }
  }
  return home.length > 0 ? home : all.map(vpcs.id).filter((vpcId) => isFronted(view, vpcId, ends));
}

/** The part of a place that lies in a VPC. A member of the cluster is replaced in time, and its address with it. */
export function placesIn(view: View, vpcId: string, whole: Place, side: Side, isMember = false): Place[] {
  const wanted = whole.addresses.intersect(rangeOfVpc(view, vpcId));
  if (wanted.isEmpty) return [];
  const isRange = !isMember && whole.addresses.size > 1;
  const { held, vacant } = holdersOf(view, vpcId, wanted);
  const places = held
    // Nobody who names a range as the client means the load balancers and gateways in it.
    .filter(({ holder }) => !(isRange && side === 'source' && holder.role === 'service' && !vacant.isEmpty))
    .map(({ holder, addresses: part }): Place => {
      const place = heldPlace(view, vpcId, whole.label, holder, part);
      return isMember ? place : { ...place, lasting: whole.lasting, nameable: isRange ? [] : holder.groups };
    });
  if (vacant.isEmpty) return places;
  const { gap } = view.inventory.listing(networkInterfaces, vpcId);
  if (!gap && isRange && side === 'destination' && places.length > 0) return places;
  // An unused address is a fair client: whatever gets it is admitted by address, or not at all.
  const unheld = gap ?? (side === 'destination' || isMember ? unheldGap(vpcId, whole.label, vacant) : undefined);
  const unused = view.inventory
    .list(subnets, vpcId)
    .map(
      (subnet): Place => ({
        ...whole,
        subnet,
        unheld,
        ephemeral: EPHEMERAL.linux,
        addresses: vacant.intersect(rangeOfSubnet(view, subnet)),
      }),
    )
    .filter((place) => !place.addresses.isEmpty);
  if (places.length + unused.length === 0) throw new Unknown(unheldGap(vpcId, whole.label, vacant));
  return [...places, ...unused];
}

/** Anywhere in a subnet, behind these groups. */
export function subnetPlace(view: View, label: string, subnet: Subnet, groups: string[]): Place {
  const place = outside(label, rangeOfSubnet(view, subnet), EPHEMERAL.linux);
  return { ...place, subnet, groups, carries: groups, nameable: groups };
}

function heldPlace(view: View, vpcId: string, label: string, holder: Holder, part: Addresses): Place {
  const place = subnetPlace(view, label, subnetOf(view, vpcId, holder.subnetId), holder.groups);
  const shownAs = addresses(holder.translations.flatMap(([own, shown]) => (part.has(own) ? shown : [])));
  return { ...place, addresses: part, holder, shownAs };
}

function publicFronts(view: View, vpcId: string, whole: Place, shown: Addresses): Place[] {
  if (!shown.overlaps(PUBLIC)) return [];
  const own = RangeSet.union(behindPublic(view, vpcId, shown));
  return placesIn(view, vpcId, outside(whole.label, own), 'destination');
}

function isFronted(view: View, vpcId: string, ends: Addresses[]): boolean {
  return ends.some((end) => behindPublic(view, vpcId, end).length > 0);
}

function unheldGap(vpcId: string, label: string, vacant: Addresses): Gap {
  return {
    what: `No network interface in ${vpcId} holds ${showAddresses(vacant)}, so the security groups of ${label} are not known.`,
    settle: `Check that the address is current: ${shell(networkInterfaces.command(vpcId))}`,
  };
}
