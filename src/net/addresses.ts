import { isIP, isIPv4 } from 'node:net';
import { listOf } from '../text/words.js';
import { type Range, RangeSet } from './range-set.js';

/** A set of IPv4 addresses. */
export type Addresses = RangeSet;

/** The IPv4 addresses in these addresses and CIDR blocks. IPv6 ones match no IPv4 packet, so they add nothing. */
export function addresses(...blocks: (string | undefined | readonly (string | undefined)[])[]): Addresses {
  const ipv4 = (blocks.some(Array.isArray) ? blocks.flat() : blocks).filter(
    (block): block is string => Boolean(block) && !block?.includes(':'),
  );
  return RangeSet.of(ipv4.map(rangeOf));
}

export const ANYWHERE: Addresses = RangeSet.of([[0, 2 ** 32 - 1]]);

/** Never routed on the internet. The documentation ranges count as public, so that examples behave like real ones. */
export const PRIVATE: Addresses = addresses(
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
);

export const PUBLIC: Addresses = ANYWHERE.subtract(PRIVATE);

/** 4 or 6 for an address or a CIDR block in its ordinary form, otherwise 0. */
export function familyOf(text: string): number {
  const slash = text.indexOf('/');
  if (slash < 0) return versionOf(text);
  const version = versionOf(text.slice(0, slash));
  return /^\d+$/.test(text.slice(slash + 1)) && prefixLength(text) <= (version === 4 ? 32 : 128) ? version : 0;
}

export function prefixLength(block: string): number {
  return Number(block.split('/')[1] ?? 32);
}

/** The fewest CIDR blocks that hold exactly this set. */
export function toCidrs(set: Addresses): string[] {
  return set.ranges.flatMap(([first, last]) => {
    const blocks: string[] = [];
    for (let start = first; start <= last; ) {
      let bits = 0;
      while (start % 2 ** (bits + 1) === 0 && start + 2 ** (bits + 1) - 1 <= last) bits++;
      blocks.push(`${toAddress(start)}/${32 - bits}`);
      start += 2 ** bits;
    }
    return blocks;
  });
}

export function toAddress(value: number): string {
  return [value >>> 24, (value >>> 16) & 255, (value >>> 8) & 255, value & 255].join('.');
}

/** For a sentence: "10.0.0.0/20 and 10.1.0.7". */
export function showAddresses(set: Addresses): string {
  return listOf(
    toCidrs(set).map((block) => block.replace(/\/32$/, '')),
    6,
  );
}

/** Splits `HOST:PORT` or a URL. Undefined when it is neither. */
export function hostAndPort(text: string, defaultPort?: number): { host: string; port: number } | undefined {
  // A scheme of no standard keeps ports such as 443, which `URL` would otherwise drop.
  const url = URL.parse(`tcp://${text.replace(/^[a-z]+:\/\//i, '')}`);
  const port = url?.port ? Number(url.port) : defaultPort;
  if (!url?.hostname || !port || (/^[\d.]+$/.test(url.hostname) && !isIPv4(url.hostname))) return undefined;
  return { host: url.hostname.toLowerCase().replace(/^\[|\]$|\.$/g, ''), port };
}

// Node's pattern for IPv6 takes milliseconds to compile.
function versionOf(address: string): number {
  return address.includes(':') ? isIP(address) : isIPv4(address) ? 4 : 0;
}

function rangeOf(block: string): Range {
  const slash = block.indexOf('/');
  const address = slash < 0 ? block : block.slice(0, slash);
  if (!isIPv4(address)) throw new Error(`${block} is not an address.`);
  const value = address.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0);
  const size = slash < 0 ? 1 : 2 ** (32 - prefixLength(block));
  const first = value - (value % size);
  return [first, first + size - 1];
}
