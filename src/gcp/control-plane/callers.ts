import type { World } from '../../facts/world.js';
import { attempt, Unknown } from '../../inventory/unknown.js';
import { addresses } from '../../net/addresses.js';
import { type Endpoint, endpointAt } from '../../trace/endpoint.js';
import { type Hop, unknown } from '../../trace/path.js';
import { gkeOf } from '../clusters.js';
import { networkOf } from '../kinds/clusters.js';
import { regionOf } from '../links.js';
import { prefetch } from '../prefetch.js';
import { podRanges } from '../ranges.js';
import { firewallsOf } from '../trace/firewall/read.js';
import { prefetchMasquerading } from '../trace/masquerade.js';
import { workers } from '../trace/nodes.js';
import { attachmentHop } from './private-endpoint.js';
import { attachmentOf, controlPlaneRange } from './range.js';
import { agentPods, TUNNEL, tunnel } from './tunnel.js';

/** Where the API server's calls start. Agents may run on a peering cluster too, but the peering decides. */
export function controlPlane(world: World): Endpoint[] {
  const gke = gkeOf(world);
  prefetch(world);
  if (attachmentOf(gke) === 'peering')
    return [{ ...endpointAt(controlPlaneRange(world).range, 'control plane'), approach: () => [attachmentHop(world)] }];

  prefetchMasquerading(world);
  const agents = attempt(() => agentPods(world));
  // Wherever the agents run, they send from the pod ranges, so the firewall can still be checked.
  if (agents instanceof Unknown) {
    const label = 'control plane, through the Konnectivity agents';
    return [{ label, addresses: addresses(podRanges(world)), approach: () => [unknown(TUNNEL, agents.gap)] }];
  }
  return agents.length === 0 && attachmentOf(gke) === 'public' ? sshTunnel(world) : tunnel(world);
}

// The oldest public clusters log in to a node and call from there.
function sshTunnel(world: World): Endpoint[] {
  const gke = gkeOf(world);
  const approach = (node: Endpoint): Hop[] => {
    const { rules } = firewallsOf(world, networkOf(gke), regionOf(gke.location));
    const sources = rules.find(({ name }) => name.endsWith(`-${gke.id?.slice(0, 8)}-ssh`))?.sourceRanges ?? [
      gke.endpoint,
    ];
    const from = { label: 'control plane', addresses: addresses(sources) };
    return world
      .connect({ from, to: node, protocol: 'tcp', port: 22 })
      .map((hop) => ({ ...hop, name: `SSH ${hop.name}` }));
  };
  return workers(world).map((node) => ({
    ...node,
    label: `control plane, through SSH to ${node.label}`,
    approach: () => approach(node),
  }));
}
