import type { Instance } from '@aws-sdk/client-ec2';
import type { Cluster as EksCluster } from '@aws-sdk/client-eks';
import { uniqBy } from 'es-toolkit';
import type { Inventory } from '../inventory/inventory.js';
import { mapTogether, together } from '../inventory/pending.js';
import type { Gap } from '../inventory/unknown.js';
import type { Cluster, Settings } from '../inventory/view.js';
import { hostAndPort } from '../net/addresses.js';
import { eksClusterNames, eksClusters, instances, tagged } from './kinds/compute.js';
import { tagOf } from './tags.js';

export const KOPS_GROUP_TAG = 'kops.k8s.io/instancegroup';

type Found = { clusters: Cluster[]; gaps: Gap[] };

export function findClusters(inventory: Inventory, settings: Settings): Found {
  const found = together(
    () => eksIn(inventory, settings),
    () => kopsIn(inventory),
  );
  return { clusters: found.flatMap(({ clusters }) => clusters), gaps: found.flatMap(({ gaps }) => gaps) };
}

function eksIn(inventory: Inventory, { cluster }: Settings): Found {
  const names = inventory.listing(eksClusterNames);
  const wanted = cluster !== undefined && (names.gap || names.items.includes(cluster)) ? [cluster] : names.items;
  const details = mapTogether(wanted, (name) => inventory.listing(eksClusters, name));
  return {
    clusters: details.flatMap(({ items }) => items).map(ofEks),
    gaps: [...details, names].flatMap(({ gap }) => gap ?? []),
  };
}

function ofEks({ name = '', arn = '', endpoint = '', resourcesVpcConfig }: EksCluster): Cluster {
  const [, , , location = '', account = ''] = arn.split(':');
  const servers = [hostAndPort(endpoint, 443)?.host ?? []].flat();
  return { cloud: 'aws', flavour: 'eks', name, account, location, network: resourcesVpcConfig?.vpcId ?? '', servers };
}

function kopsIn(inventory: Inventory): Found {
  const { items, gap } = inventory.listing(instances, tagged(KOPS_GROUP_TAG));
  const clusters = items.filter(({ VpcId, Tags }) => VpcId && tagOf(Tags, 'KubernetesCluster')).map(ofKops);
  return { clusters: uniqBy(clusters, ({ name }) => name), gaps: gap ? [gap] : [] };
}

function ofKops({ Tags, VpcId = '', Placement, OwnerId = '' }: Instance & { OwnerId?: string }): Cluster {
  const name = tagOf(Tags, 'KubernetesCluster') ?? '';
  const location = /^.*?\d+/.exec(Placement?.AvailabilityZone ?? '')?.[0] ?? '';
  return {
    cloud: 'aws',
    flavour: 'kops',
    name,
    account: OwnerId,
    location,
    network: VpcId,
    servers: [`api.${name}`, `api.internal.${name}`],
  };
}
