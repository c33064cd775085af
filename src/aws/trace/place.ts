import type { Subnet } from '@aws-sdk/client-ec2';
import type { Gap } from '../../inventory/unknown.js';
import { type Addresses, addresses, showAddresses, toCidrs } from '../../net/addresses.js';
import { coversProtocol, type Ports, type Protocol, portRange } from '../../net/ports.js';
import { RangeSet } from '../../net/range-set.js';
import type { Endpoint } from '../../trace/endpoint.js';
import type { Holder } from './holders.js';

/** Addresses that AWS treats alike: in one subnet behind the same groups, or outside every VPC that is known. */
export interface Place {
  label: string;
  addresses: Addresses;
  /** What a rule has to name in order to last: the subnet of a machine that gets replaced, a range as it was given. */
  lasting: Addresses;
  /** The ports from which it opens connections, and so on which it needs replies. */
  ephemeral: Ports;
  subnet?: Subnet;
  /** The groups that filter its traffic. With none, nothing does. */
  groups: string[];
  /** Set where its interface was not found, so that its groups are not known. */
  unheld?: Gap;
  /** The groups by which a reference in a rule matches it. */
  carries: string[];
  /** Those of them that a fix may name. */
  nameable: string[];
  /** The prefix list in which AWS keeps its addresses up to date. */
  prefixListId?: string;
  /** The addresses that stand for it on the internet. */
  shownAs?: Addresses;
  holder?: Holder;
  /** For public addresses: the places of a VPC that they lead to. */
  behind?: Place[];
  /** A load balancer's node that serves its own zone only. */
  zonal?: boolean;
  /** A load balancer's node that passes on a client's address. Replies find it whatever the routes say. */
  relayed?: boolean;
  isNat?: boolean;
  /** For a client of the VPC as the internet sees it: whose public address it has. */
  leftBy?: 'nat' | 'own';
}

/** One connection between two places. */
export interface Trip {
  from: Place;
  to: Place;
  protocol: Protocol | 'ipip';
  port: number;
  /** A tunnel's replies are packets of their own to the same port, not to an ephemeral one. */
  oneWay?: boolean;
  /** Whether a group reference counts over the link between the two. By default it does. */
  honours?(direction: Direction): boolean | Gap;
}

export type Direction = 'ingress' | 'egress';

export const EPHEMERAL = {
  linux: portRange(32768, 60999),
  /** Linux, macOS or Windows. */
  desktop: portRange(32768, 65535),
  /** Load balancers and NAT. */
  translated: portRange(1024, 65535),
};

/** Stands for a public address that no API tells. Its block was retired, so only the widest rules match it. */
export const SOMEWHERE_PUBLIC: Addresses = addresses('192.88.99.1');

const MOST_BLOCKS = 3;

export function outside(label: string, at: Addresses, ephemeral = EPHEMERAL.translated): Place {
  return { label, addresses: at, lasting: at, ephemeral, groups: [], carries: [], nameable: [] };
}

/** An endpoint whose places are known already. */
export function sited(label: string, places: Place[]): Endpoint {
  const all = (side: 'addresses' | 'lasting'): Addresses => RangeSet.union(places.map((place) => place[side]));
  return { label, addresses: all('addresses'), lasting: all('lasting'), site: { places } };
}

export function sitePlaces({ site }: Endpoint): Place[] | undefined {
  return (site as { places?: Place[] } | undefined)?.places;
}

export function narrowed(place: Place, to: Addresses): Place {
  return { ...place, addresses: place.addresses.intersect(to) };
}

export function isUnplaced(place: Place): boolean {
  return place.addresses.equals(SOMEWHERE_PUBLIC);
}

/** The blocks that a fix names for the blocked addresses of a place. */
export function blocksFor(place: Place, blocked: Addresses): string[] {
  const exact = toCidrs(blocked);
  return place.lasting.equals(place.addresses) && exact.length <= MOST_BLOCKS ? exact : toCidrs(place.lasting);
}

/** For a sentence: the place, or the part of it that is meant. */
export function showPart(place: Place, part: Addresses): string {
  return part.covers(place.addresses) ? place.label : `${showAddresses(part)} (part of ${place.label})`;
}

export function showService({ protocol, port }: Trip): string {
  return protocol === 'ipip' ? 'IP-in-IP (protocol 4)' : `${protocol}/${port}`;
}

/** Whether a rule's protocol takes in the trip's. */
export function isFor({ protocol }: Pick<Trip, 'protocol'>, written: string | undefined): boolean {
  return protocol === 'ipip' ? written === '-1' || written === '4' : coversProtocol(written, protocol);
}

/** Only rules for TCP and UDP have ports. */
export function portsOfRule(written: string | undefined, first = 0, last = 65535): Ports | undefined {
  return /^(tcp|udp|6|17)$/.test(`${written}`) && first >= 0 ? portRange(first, last) : undefined;
}
