import { uniq } from 'es-toolkit';
import { filtered } from '../inventory/kind.js';
import { ifKnown, Unknown } from '../inventory/unknown.js';
import { derived, type View } from '../inventory/view.js';
import { gkeOf } from './clusters.js';
import { type GkeCluster, networkOf } from './kinds/clusters.js';
import { instances } from './kinds/compute.js';
import { onNetwork } from './kinds/define.js';
import { inRegion, regionalFirewalls } from './kinds/firewalls.js';
import { networks, routers, routes, subnetworks } from './kinds/network.js';
import { placeOf, projectOf, regionOf } from './links.js';

/** Starts, in one round trip, the reads that traces through the cluster would ask for one after another. */
export const prefetch = derived((view: View): void => {
  const gke = ifKnown(() => gkeOf(view));
  if (!gke) return;
  const [network, region] = [networkOf(gke), regionOf(gke.location)];
  const { inventory } = view;
  inventory.prefetch(networks, network);
  inventory.prefetch(regionalFirewalls, inRegion(network, region));
  inventory.prefetch(routes, network);
  inventory.prefetch(subnetworks, onNetwork(network, region));
  inventory.prefetch(routers, onNetwork(network, region));
  for (const zone of zonesOf(gke)) inventory.prefetch(instances, nodesIn(gke, zone));
});

/** The same for an internal address that may be anywhere in the network. */
export function prefetchEverywhere(view: View): void {
  const { cluster, inventory } = view;
  if (cluster instanceof Unknown) return;
  // The narrow reads first, or they would wait for the wide ones.
  prefetch(view);
  inventory.prefetch(instances, `projects/${cluster.account}`);
  inventory.prefetch(instances, `projects/${projectOf(cluster.network)}`);
  for (const kind of [subnetworks, routers]) inventory.prefetch(kind, onNetwork(cluster.network));
}

/** The scope of the cluster's VMs in one zone. GKE gives each of them this label. */
export function nodesIn({ name }: GkeCluster, zone: string): string {
  return filtered(zone, `labels.goog-k8s-cluster-name="${name}"`);
}

/** The paths of the zones that the cluster's nodes are in. */
export function zonesOf({ selfLink, locations = [], nodePools = [] }: GkeCluster): string[] {
  return uniq([
    ...locations.map((zone) => `projects/${projectOf(selfLink)}/zones/${zone}`),
    ...nodePools.flatMap((pool) => pool.instanceGroupUrls ?? []).map(placeOf),
  ]);
}
