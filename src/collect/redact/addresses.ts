import { createHmac } from 'node:crypto';
import { memoize } from 'es-toolkit';
import ipaddr from 'ipaddr.js';
import { addresses, PRIVATE, prefixLength } from '../../net/addresses.js';
import known from './words.generated.json' with { type: 'json' };

export type Direction = 'hide' | 'reveal';

// Addresses move inside these, and never out of them.
const CUSTOMERS = addresses(
  '10.0.0.0/8',
  '100.64.0.0/10',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
);
// They count as public, so they move like any public address.
const EXAMPLES = addresses('192.0.2.0/24', '198.51.100.0/24', '203.0.113.0/24');
const IPV6_CLASSES = ['::/8', '2000::/3', 'fc00::/7', 'fe80::/10'];

// The last bits never change, so a network's router, resolver and DNS Service stay at their offsets.
const KEPT_BITS = 4;
const LARGEST_VPC = 16;

/** Whether the first addresses of this range carry meaning, as a VPC's do. */
export function isNetwork(block: string): boolean {
  const length = prefixLength(block);
  return length >= LARGEST_VPC && length < 32 - KEPT_BITS && addresses(block).overlaps(PRIVATE);
}

/**
 * A keyed one-to-one mapping that keeps shared prefixes, and so which range holds which address. Each bit is flipped or
 * not by a hash of the bits before it, except on the way to a range that netdoctor knows.
 */
export function addressMap(secret: string, networks: string[]): (text: string, direction: Direction) => string {
  const ranges = known.ranges.filter((range) => prefixLength(range) >= 3 && !addresses(range).overlaps(EXAMPLES));
  const fixed = new Set([...ranges.filter((range) => !addresses(range).overlaps(CUSTOMERS)), '::/8'].map(prefixOf));
  const toKnown = new Set([...ranges, ...IPV6_CLASSES].map(prefixOf).flatMap((prefix) => startsOf(prefix, 1)));
  const toFirst = new Set(networks.map(prefixOf).flatMap((prefix) => startsOf(prefix.padEnd(33, '0'), prefix.length)));

  const isFixed = memoize(
    (prefix: string): boolean => fixed.has(prefix) || (prefix !== '' && isFixed(prefix.slice(0, -1))),
  );
  const flips = memoize((prefix: string): boolean => {
    if (toKnown.has(prefix) || toFirst.has(prefix) || isFixed(prefix)) return false;
    // The first free bit always flips, so that no address stays as it is by chance.
    return toKnown.has(prefix.slice(0, -1)) || (createHmac('sha256', secret).update(prefix).digest()[0] ?? 0) > 127;
  });

  return (text, direction) => {
    // One address can be a sign, such as the placeholder that kops leaves in DNS.
    if (!text.includes('/') && known.ranges.includes(text)) return text;
    const [address = '', length] = text.split('/');
    const given = bitsOf(address);
    const end = Math.min(given.length - KEPT_BITS, 1 + Number(length ?? Infinity));
    let [real, result] = [given.slice(0, 1), ''];
    for (const bit of given.slice(1, end)) {
      const other = flips(real) ? String(1 - Number(bit)) : bit;
      result += other;
      real += direction === 'hide' ? bit : other;
    }
    const bytes = ((result + given.slice(end)).match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2));
    return ipaddr.fromByteArray(bytes).toString() + (length === undefined ? '' : `/${length}`);
  };
}

// The family, and then the bits.
function bitsOf(address: string): string {
  const bytes = ipaddr.parse(address).toByteArray();
  return (bytes.length === 4 ? '4' : '6') + bytes.map((byte) => byte.toString(2).padStart(8, '0')).join('');
}

function prefixOf(range: string): string {
  return bitsOf(range.split('/')[0] ?? '').slice(0, 1 + prefixLength(range));
}

function startsOf(prefix: string, shortest: number): string[] {
  return Array.from({ length: prefix.length - shortest }, (_, more) => prefix.slice(0, shortest + more));
}
