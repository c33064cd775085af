import type { World } from '../../facts/world.js';
import { ifKnown } from '../../inventory/unknown.js';
import { addresses } from '../../net/addresses.js';
import { type Endpoint, endpointAt } from '../../trace/endpoint.js';
import type { Hop } from '../../trace/path.js';
import { gkeOf } from '../clusters.js';
import { networkOf } from '../kinds/clusters.js';
import { regionOf } from '../links.js';
import { prefetch } from '../prefetch.js';
import { firewallsOf } from '../trace/firewall/read.js';
import { prefetchMasquerading } from '../trace/masquerade.js';
import { workers } from '../trace/nodes.js';
import { attachmentHop } from './private-endpoint.js';
import { attachmentOf, controlPlaneRange } from './range.js';
import { agentPods, tunnel } from './tunnel.js';

/** Where the API server's calls start. Agents may run on a peering cluster too, but the peering decides. */
export function controlPlane(world: World): Endpoint[] {
  const gke = gkeOf(world);
  prefetch(world);
  if (attachmentOf(gke) === 'peering')
    return [{ ...endpointAt(controlPlaneRange(world).range, 'control plane'), approach: () => [attachmentHop(world)] }];

  prefetchMasquerading(world);
  return attachmentOf(gke) === 'public' && ifKnown(() => agentPods(world))?.length === 0
    ? sshTunnel(world)
    : tunnel(world);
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
    label: `the control plane's SSH tunnel to ${node.label}`,
    approach: () => approach(node),
  }));
}
