import { compact } from 'es-toolkit';
import type { Cloud, Enforcement, Nameservice } from '../facts/cloud.js';
import type { View } from '../inventory/view.js';
import { balancing } from './balancers/index.js';
import { gkeOf, hasDnsCache } from './clusters.js';
import { apiServer } from './control-plane/api-server.js';
import { controlPlane } from './control-plane/callers.js';
import { hostTarget, joinTargets } from './hosts.js';
import { prefetch } from './prefetch.js';
import { METADATA_SERVER } from './ranges.js';
import { cross } from './trace/cross.js';
import { prefetchMasquerading } from './trace/masquerade.js';
import { nodeMachines, workers } from './trace/nodes.js';
import { classOf, instanceEndpoint } from './trace/party.js';

const NODE_CACHE = '169.254.20.10';

export const cloud: Cloud = {
  prefetch: prefetchForPods,
  cross,
  classOf,
  instance: instanceEndpoint,
  workers,
  machines: nodeMachines,
  joinTargets,
  hostTarget,
  controlPlane,
  apiServer,
  enforcement,
  nameservice,
  balancing,
};

function prefetchForPods(view: View): void {
  prefetch(view);
  prefetchMasquerading(view);
}

// On Dataplane V2 `networkPolicy` is absent although policies are enforced.
function enforcement(view: View): Enforcement {
  const { networkConfig, networkPolicy } = gkeOf(view);
  if (networkConfig?.datapathProvider === 'ADVANCED_DATAPATH') {
    const otherKinds = compact([
      networkConfig.enableFqdnNetworkPolicy && 'fqdnnetworkpolicies.networking.gke.io',
      networkConfig.enableCiliumClusterwideNetworkPolicy && 'ciliumclusterwidenetworkpolicies.cilium.io',
    ]);
    return { engine: 'Dataplane V2', ipBlockMatchesPods: false, otherKinds };
  }
  return { engine: networkPolicy?.enabled ? 'Calico' : undefined, ipBlockMatchesPods: true };
}

function nameservice(view: View): Nameservice {
  const gke = gkeOf(view);
  prefetchForPods(view);
  const isCloudDns = gke.networkConfig?.dnsConfig?.clusterDns === 'CLOUD_DNS';
  return {
    nodeResolver: METADATA_SERVER,
    podResolver: isCloudDns ? (hasDnsCache(gke) ? NODE_CACHE : METADATA_SERVER) : undefined,
  };
}
