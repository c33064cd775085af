import { uniq } from 'es-toolkit';
import { ifKnown, Unknown } from '../inventory/unknown.js';
import { derived, type View } from '../inventory/view.js';
import { gkeOf } from './clusters.js';
import { type GkeCluster, networkOf } from './kinds/clusters.js';
import { instances } from './kinds/compute.js';
import { inRegion, regionalFirewalls } from './kinds/firewalls.js';
import { networks, routers, routes, subnetworks } from './kinds/network.js';
import { placeOf, projectOf, regionOf } from './links.js';

/** Starts, in one round trip, the reads that traces through the cluster would ask for one after another. */
export const prefetch = derived((view: View): void => {
  const gke = ifKnown(() => gkeOf(view));
  if (!gke) return;
  const [network, region] = [networkOf(gke), regionOf(gke.location)];
  const host = `projects/${projectOf(network)}`;
  const { inventory } = view;
  inventory.prefetch(networks, network);
  inventory.prefetch(regionalFirewalls, inRegion(network, region));
  inventory.prefetch(routes, network);
  inventory.prefetch(subnetworks, `${host}/regions/${region}`);
  inventory.prefetch(routers, `${host}/regions/${region}`);
  for (const zone of zonesOf(gke)) inventory.prefetch(instances, zone);
});

/** The same for an internal address that may be anywhere in the network. */
export function prefetchEverywhere(view: View): void {
  const { cluster, inventory } = view;
  if (cluster instanceof Unknown) return;
  // The narrow reads first, or they would wait for the wide ones.
  prefetch(view);
  inventory.prefetch(instances, `projects/${cluster.account}`);
  for (const kind of [instances, subnetworks, routers])
    inventory.prefetch(kind, `projects/${projectOf(cluster.network)}`);
}

/** The paths of the zones that the cluster's nodes are in. */
export function zonesOf({ selfLink, locations = [], nodePools = [] }: GkeCluster): string[] {
  return uniq([
    ...locations.map((zone) => `projects/${projectOf(selfLink)}/zones/${zone}`),
    ...nodePools.flatMap((pool) => pool.instanceGroupUrls ?? []).map(placeOf),
  ]);
}
