import { type Host, strangeTarget } from '../facts/hosts.js';
import { directTarget, type World } from '../facts/world.js';
import { mapTogether } from '../inventory/pending.js';
import { addresses } from '../net/addresses.js';
import { endpointAt } from '../trace/endpoint.js';
import { type Path, statusOf, type Target } from '../trace/path.js';
import { GOOGLE_API_RANGES } from './ranges.js';

/** Reserved for a special purpose, yet routed and masqueraded like any public address. */
const SOMEWHERE_PUBLIC = addresses('192.31.196.1');
const GOOGLE_HOST = /(^|\.)(googleapis\.com|gcr\.io|pkg\.dev)$/;

export function hostTarget(world: World, host: Host): Target {
  return GOOGLE_HOST.test(host.name) ? googleTarget(world, host) : strangeTarget(world, host, SOMEWHERE_PUBLIC);
}

/** A new node pulls its system images from Google, and needs nothing else on the internet. */
export function joinTargets(world: World): Target[] {
  return [googleTarget(world, { name: "Google's APIs and registries", protocol: 'tcp', port: 443 })];
}

// A locked-down network points the names at one of two ranges, and its rules show which.
function googleTarget(world: World, { name, protocol, port }: Host): Target {
  const ways = GOOGLE_API_RANGES.map((range) => directTarget(world, endpointAt(range, `${name} at`), protocol, port));
  const notCovered = ["Which addresses the network's DNS gives for Google's APIs, and VPC Service Controls."];
  const all = (paths: Path[], status: string): boolean => paths.every(({ hops }) => statusOf(hops) === status);
  return {
    label: name,
    protocol,
    port,
    reach(from) {
      const tried = mapTogether(ways, (way) => way.reach(from));
      const best =
        tried.find((paths) => all(paths, 'allowed')) ?? tried.find((paths) => all(paths, 'unknown')) ?? tried[0] ?? [];
      return best.map((path) => ({
        ...path,
        hops: path.hops.map((hop) => ({ ...hop, notCovered: [...(hop.notCovered ?? []), ...notCovered] })),
      }));
    },
  };
}
