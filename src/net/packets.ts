import type { Addresses } from './addresses.js';
import type { Ports } from './ports.js';
import { RangeSet } from './range-set.js';

/** Every packet from one of the sources to one of the destinations on one of the ports. */
export interface Packets {
  sources: Addresses;
  destinations: Addresses;
  ports: Ports;
}

/** What a rule matches. A side that is left out matches anything. */
export type Match = Partial<Packets>;

const SIDES = ['ports', 'sources', 'destinations'] as const;

export function touches(packets: Packets, match: Match): boolean {
  return SIDES.every((side) => match[side]?.overlaps(packets[side]) ?? true);
}

/** Cuts packets into those that match, which must be some, and the rest, with nothing lost or counted twice. */
export function split(packets: Packets, match: Match): { inside: Packets; outside: Packets[] } {
  let inside = packets;
  const outside: Packets[] = [];
  for (const side of SIDES) {
    const wanted = match[side];
    if (!wanted || wanted.covers(inside[side])) continue;
    outside.push({ ...inside, [side]: inside[side].subtract(wanted) });
    inside = { ...inside, [side]: inside[side].intersect(wanted) };
  }
  return { inside, outside };
}

/** The smallest single set of packets that holds all of these. */
export function hull(parts: readonly Packets[]): Packets {
  const side = (name: keyof Packets): RangeSet => RangeSet.union(parts.map((part) => part[name]));
  return { sources: side('sources'), destinations: side('destinations'), ports: side('ports') };
}
